import "./sources.css";
import { Plug, RefreshCw } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { Capped } from "../ui/capped.tsx";
import { Button, Segmented } from "../ui/controls.tsx";
import { Empty, Loaded, Notice, Outcome, Problem } from "../ui/feedback.tsx";
import { count, formatDuration, withLocalTimes } from "../ui/format.ts";
import { Badge, Time } from "../ui/labels.tsx";
import { useGo, useUrlQuery, withQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { Row, Rows } from "../ui/rows.tsx";
import type { Source } from "./spans.ts";
import { Legend, type Period, Timeline, tones } from "./timeline.tsx";

const HOUR_MS = 3_600_000;
const LISTED = 20;

const periods = {
  hour: { ms: HOUR_MS, marks: ["1h ago", "30m ago", "now"] },
  day: { ms: 24 * HOUR_MS, marks: ["24h ago", "12h ago", "now"] },
  week: { ms: 7 * 24 * HOUR_MS, marks: ["7d ago", "3½d ago", "now"] },
} satisfies Record<string, Period>;

export function SourcesPage() {
  const go = useGo();
  const { period: asked } = useUrlQuery();
  const chosen = asked === "hour" || asked === "week" ? asked : "day";
  // Going stale, failing and finding nothing are no events, so the server never tells of them.
  const query = useRead("source.list", {}, { polled: true });
  const now = query.dataUpdatedAt;

  const tools = query.data?.sources.length ? (
    <Segmented
      label="Timeline"
      value={chosen}
      options={[
        ["hour", "Hour"],
        ["day", "Day"],
        ["week", "Week"],
      ]}
      onChange={(period) => go(withQuery("/sources", { period }), { replace: true })}
    />
  ) : undefined;
  return (
    <Page title="Sources" tools={tools}>
      <Loaded query={query}>
        {({ sources }) =>
          sources.length > 0 ? (
            <div className="stack">
              <Capped items={sources} most={LISTED}>
                {(shown) => (
                  <Rows label="Sources">
                    {" "}
                    {shown.map((source) => (
                      <SourceRow
                        key={source.name}
                        source={source}
                        period={periods[chosen]}
                        now={now}
                      />
                    ))}
                  </Rows>
                )}
              </Capped>
              <Legend />
            </div>
          ) : (
            <Empty icon={Plug} title="No sources yet" command="source add git">
              A source brings in commits, files or issues as evidence, by itself.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

const LABELS = { fresh: "Fresh", stale: "Stale", failed: "Failed", unknown: "Never pulled" };

function SourceRow(props: { source: Source; period: Period; now: number }) {
  const { name, module, place, status, error, lastPull, watermark, staleAfter } = props.source;
  const [outcome, setOutcome] = useState<string>();
  const pull = useAction("source.pull", name, (result) => setOutcome(outcomeOf(result)));
  const isPulling = pull.busy || props.source.pulling;
  function start() {
    setOutcome(undefined);
    pull.run({ name });
  }
  return (
    <li className="source" aria-label={name}>
      <div className="source-heading">
        <Row
          href={withQuery("/stream", { actor: `source:${module}` })}
          icon={<Plug data-tone="accent" />}
          title={name}
          marks={<Badge tone={tones[status]}>{LABELS[status]}</Badge>}
        >
          {module}
          <span className="truncate excerpt" title={place}>
            {place}
          </span>
        </Row>
        <Button icon={RefreshCw} disabled={isPulling || pull.disabled} onClick={start}>
          {isPulling ? "Pulling…" : "Pull now"}
        </Button>
      </div>
      <Outcome action={pull} />
      {outcome && <Notice tone="accent">{outcome}</Notice>}
      {error && <Problem message={error.message} hint={error.hint} />}
      <dl className="source-facts">
        <div>
          <dt>Last pull</dt>
          <dd>
            {lastPull ? <Time at={lastPull.at} /> : "None"}
            {lastPull &&
              `, ${lastPull.errorCode ? "failed" : `${lastPull.created} new`} in ${formatDuration(lastPull.durationMs)}`}
          </dd>
        </div>
        <div>
          <dt>Watermark</dt>
          <dd title={watermark ?? undefined}>{watermark ? withLocalTimes(watermark) : "None"}</dd>
        </div>
        <div>
          <dt>Stale after</dt>
          <dd>{staleAfter ? withLocalTimes(staleAfter) : "Not known"}</dd>
        </div>
        <div>
          <dt>Before outside action</dt>
          <dd>{props.source.refreshRequired ? "Pull first" : "No pull needed"}</dd>
        </div>
      </dl>
      <Timeline {...props} />
    </li>
  );
}

/** A failure is not worded here, since the source's error shows it. */
function outcomeOf({ created, sources: [pulled] }: Output<"source.pull">): string | undefined {
  if (pulled?.status === "busy") return "Another worker is pulling it already.";
  if (pulled?.status !== "pulled") return undefined;
  return created > 0 ? `Pulled ${count(created, "new event")}.` : "There was nothing new.";
}
