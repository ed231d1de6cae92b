import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useReview } from "../review/context.ts";
import { revisionHref } from "../review/model.ts";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { useGo } from "../ui/link.tsx";
import { useStored } from "../ui/stored.ts";
import { Editor } from "./editor.tsx";

type Merge = Output<"doc.merge">;

/** A merged text being edited. The title is empty while `titles` collide. */
export interface Merging {
  title: string;
  body: string;
  titles?: string[];
}

const SIDE = String.raw`((?:version \d+|proposed)) \([0-9a-f]{10}\)\r?`;
const COLLISION = new RegExp(
  String.raw`<{7} ${SIDE}\n(.*?)^={7}\r?\n(.*?)^>{7} ${SIDE}(?:\n|$)`,
  "gms",
);

export function draftOf({ titles, body }: Merge): Merging {
  return titles.length > 1 ? { title: "", body, titles } : { title: titles.join(), body };
}

export function collisionWords({ titles, collisions }: Merge): string {
  const places = collisions + titles.length - 1;
  return places === 0
    ? "Their edits do not collide, so a merge keeps them all."
    : `Their edits collide in ${count(places, "place")}, which you settle. A merge keeps the rest.`;
}

export function isSettled({ title, body }: Merging): boolean {
  return title.trim() !== "" && body.search(COLLISION) < 0;
}

/** The first collision that is left, with each way to settle it. The editor does as well. */
export function Collisions(props: { text: Merging; edit: (changes: Partial<Merging>) => void }) {
  const { text, edit } = props;
  const { title, titles, body } = text;
  const found = [...body.matchAll(COLLISION)];
  const [first] = found;
  const [whole = "", ourName, ours = "", theirs = "", theirName] = first ?? [];
  const take = (lines: string) => () => {
    const at = first?.index ?? 0;
    edit({ body: body.slice(0, at) + lines + body.slice(at + whole.length) });
  };
  const side = (name: string | undefined, lines: string) => (
    <div className="card stack">
      <pre tabIndex={0}>{lines || "(removed)"}</pre>
      <Button onClick={take(lines)}>Take {name}</Button>
    </div>
  );
  if (!first && (title || !titles)) return null;
  return (
    <section className="collisions stack" aria-label="Collisions">
      {titles && !title && (
        <Notice tone="warn">
          <div className="inline">
            Both changed the title. Type one, or take:
            {titles.map((each) => (
              <Button key={each} title={each} onClick={() => edit({ title: each })}>
                <span className="truncate">{each}</span>
              </Button>
            ))}
          </div>
        </Notice>
      )}
      {first && (
        <>
          <Notice tone="warn">
            {count(found.length, "collision")} left. Take a side, or edit the text between the
            markers at line {body.slice(0, first.index).split("\n").length}.
          </Notice>
          <div className="conflict-heads">
            {side(ourName, ours)}
            {side(theirName, theirs)}
          </div>
          <div>
            <Button onClick={take(ours + theirs)}>Take both</Button>
          </div>
        </>
      )}
    </section>
  );
}

/** Merges an overtaken revision with the head, by way of the editor where they collide. */
export function Refresh() {
  const { proposal, revision } = useReview();
  const go = useGo();
  const merge = useRead("doc.merge", { id: revision.id }).data;
  const [text, store] = useStored<(Merging & { base: string }) | undefined>(
    `merge:${revision.id}`,
    undefined,
  );
  const action = useAction("doc.refresh", proposal.id, ({ revisionId }) => {
    store(undefined);
    go(revisionHref(proposal.id, revisionId));
  });
  if (!merge) return null;

  function start(from: Merge) {
    const draft = draftOf(from);
    if (isSettled(draft)) action.run({ proposal: revision.id, base: from.base });
    else store({ ...draft, base: from.base });
  }
  if (!text) {
    return (
      <>
        <div className="inline">
          <p className="grow">{collisionWords(merge)}</p>
          <Button disabled={action.disabled} onClick={() => start(merge)}>
            Merge with the head
          </Button>
        </div>
        <Outcome action={action} />
      </>
    );
  }
  const { base, title, body } = text;
  const edit = (changes: Partial<Merging>) => store({ ...text, ...changes });
  return (
    <>
      <Collisions text={text} edit={edit} />
      <div className="editor-pane merge-pane">
        <input
          className="title-field"
          aria-label="Title"
          value={title}
          onChange={({ target }) => edit({ title: target.value })}
        />
        <Editor text={body} onChange={(typed) => edit({ body: typed })} />
      </div>
      <Outcome action={action} />
      <div className="inline">
        <Button
          look="primary"
          disabled={action.disabled || !isSettled(text)}
          onClick={() => action.run({ proposal: revision.id, base, title, body })}
        >
          Make it a revision
        </Button>
        <Button look="quiet" disabled={action.busy} onClick={() => store(undefined)}>
          Discard the merge
        </Button>
      </div>
    </>
  );
}
