import { BookCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { Composer, useOptionalDraft } from "../ui/composer.tsx";
import { Button, SelectedCount } from "../ui/controls.tsx";
import { Notice, Outcome } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { Badge, InlineCode, Time } from "../ui/labels.tsx";
import { Paged, Row, Rows } from "../ui/rows.tsx";
import { factHref } from "./addresses.ts";
import { Marks } from "./marks.tsx";

type Fact = Output<"fact.list">["facts"][number];
type Ticks = ReturnType<typeof useTicks>;

/** A tick counts only while its fact is listed. */
function useTicks(listed: Fact[]) {
  const [ids, setIds] = useState<string[]>([]);
  return {
    chosen: listed.filter(({ id }) => ids.includes(id)),
    clear: () => setIds([]),
    set(facts: Fact[], ticked: boolean) {
      const changed = facts.map(({ id }) => id);
      setIds([...ids.filter((id) => !changed.includes(id)), ...(ticked ? changed : [])]);
    },
  };
}

interface Shown {
  /** Puts the list on its page. */
  frame: (list: ReactNode) => ReactNode;
}

export function FactsInUse({ frame, empty }: Shown & { empty: ReactNode }) {
  // No event says that cited code has changed.
  const query = usePages("fact.list", {}, "after", { polled: true });
  const ticks = useTicks(query.data?.pages.flatMap(({ facts }) => facts) ?? []);
  return (
    <>
      {frame(
        <Paged query={query} itemsOf={({ facts }) => facts} empty={empty}>
          {(facts) => (
            <Rows label="Facts">
              <Group label={count(facts.length, "fact")} {...{ facts, ticks }} />
            </Rows>
          )}
        </Paged>,
      )}
      {ticks.chosen.length > 0 && <Bar ticks={ticks} />}
    </>
  );
}

export function Duplicates({ frame }: Shown) {
  const query = usePages("fact.duplicates", {}, "after");
  const listed = query.data?.pages.flatMap(({ groups }) => groups.flat()) ?? [];
  const ticks = useTicks([...new Map(listed.map((fact) => [fact.id, fact])).values()]);
  const empty = <Notice tone="accent">No two of these facts say much the same.</Notice>;
  return (
    <>
      {frame(
        <Paged query={query} itemsOf={({ groups }) => groups} empty={empty}>
          {(groups) => (
            <Rows label="Near-duplicates">
              {groups.map((facts) => (
                <Group key={facts[0]?.id} label={`${facts.length} alike`} {...{ facts, ticks }} />
              ))}
            </Rows>
          )}
        </Paged>,
      )}
      {ticks.chosen.length > 0 && <Bar ticks={ticks} />}
    </>
  );
}

function Group({ label, facts, ticks }: { label: string; facts: Fact[]; ticks: Ticks }) {
  return (
    <>
      <li className="row-group">
        <FactTick label={`Select ${label}`} {...{ facts, ticks }} />
        <span className="muted">{label}</span>
      </li>
      {facts.map((fact) => (
        <FactRow key={fact.id} {...{ fact, ticks }} />
      ))}
    </>
  );
}

function FactRow({ fact, ticks }: { fact: Fact; ticks: Ticks }) {
  const { id, text, heading, patterns = [], citations, always, lastTold } = fact;
  const places = new Set([...patterns, ...citations.map(({ path }) => path)]);
  return (
    <li className="ticked-row">
      <FactTick label={`Select ${text}`} facts={[fact]} ticks={ticks} />
      <Row
        href={factHref(id)}
        icon={<BookCheck data-tone="accent" />}
        title={<InlineCode text={text} />}
        marks={
          <>
            {always && <Badge tone="accent">Always told</Badge>}
            <Marks {...fact} />
            <span className="meta">
              {lastTold ? (
                <span>
                  Last told <Time at={lastTold} />
                </span>
              ) : (
                "Never told"
              )}
            </span>
          </>
        }
      >
        {heading && <span className="truncate">{heading}</span>}
        <span className="mono truncate">{[...places].join(", ") || id}</span>
      </Row>
    </li>
  );
}

function FactTick({ label, facts, ticks }: { label: string; facts: Fact[]; ticks: Ticks }) {
  return (
    <label className="tick">
      <input
        type="checkbox"
        aria-label={label}
        checked={facts.every(({ id }) => ticks.chosen.some((each) => each.id === id))}
        onChange={({ target }) => ticks.set(facts, target.checked)}
      />
    </label>
  );
}

function Bar({ ticks: { chosen, clear } }: { ticks: Ticks }) {
  const form = useOptionalDraft("retire-facts");
  const [isMerging, setMerging] = useState(false);
  const retire = useAction("fact.retire.each", "facts", () => {
    form.finish();
    clear();
  });
  return (
    <section className="selection-bar" aria-label="Selected">
      <SelectedCount count={chosen.length} onClear={clear} />
      {form.isOpen ? (
        <div className="state-bulk">
          <Composer
            optional
            draft={form.draft}
            label="Why agents should no longer be told these"
            submitLabel={`Retire ${count(chosen.length, "fact")}`}
            action={retire}
            onSubmit={(text) =>
              retire.run({ facts: chosen.map(({ id }) => id), message: text || undefined })
            }
            onClose={form.close}
          />
        </div>
      ) : isMerging && chosen.length > 1 ? (
        <Merge facts={chosen} onDone={clear} onClose={() => setMerging(false)} />
      ) : (
        <span className="selection-choices">
          <Button disabled={retire.disabled || chosen.length < 2} onClick={() => setMerging(true)}>
            Merge…
          </Button>
          <Button disabled={retire.disabled} onClick={form.open}>
            Retire…
          </Button>
        </span>
      )}
    </section>
  );
}

function Merge(props: { facts: Fact[]; onDone: () => void; onClose: () => void }) {
  const { facts, onDone, onClose } = props;
  const [picked, pick] = useState<string>();
  const merge = useAction("fact.merge", "facts", onDone);
  const ids = facts.map(({ id }) => id);
  const keep = ids.find((id) => id === picked) ?? ids[0] ?? "";
  return (
    <div className="state-bulk stack" role="radiogroup" aria-label="The wording to keep">
      <span className="muted">Keep this wording. It takes the others’ citations and evidence.</span>
      {facts.map(({ id, text }) => (
        <label key={id} className="inline">
          <input type="radio" name="keep" checked={id === keep} onChange={() => pick(id)} />
          <span className="clamp">
            <InlineCode text={text} />
          </span>
        </label>
      ))}
      <Outcome action={merge} />
      <span className="selection-choices">
        <Button onClick={onClose}>Cancel</Button>
        <Button
          look="primary"
          disabled={merge.disabled}
          onClick={() => merge.run({ keep, facts: ids.filter((id) => id !== keep) })}
        >
          Merge {count(facts.length, "fact")}
        </Button>
      </span>
    </div>
  );
}
