import "./sources.css";
import { Plug } from "lucide-react";
import { useRead } from "../api/queries.ts";
import { Capped } from "../ui/capped.tsx";
import { Segmented } from "../ui/controls.tsx";
import { Empty, Loaded } from "../ui/feedback.tsx";
import { useGo, useUrlQuery, withQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { Rows } from "../ui/rows.tsx";
import { SourceRow } from "./source-row.tsx";
import { Legend, type Period } from "./timeline.tsx";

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
