import { count, formatTime } from "../ui/format.ts";
import type { Tone } from "../ui/labels.tsx";
import { type Source, spansOf } from "./spans.ts";

export const tones = {
  fresh: "good",
  stale: "warn",
  failed: "bad",
  unknown: "neutral",
} satisfies Record<Source["status"], Tone>;

export interface Period {
  ms: number;
  /** Evenly spaced, from its start to now. */
  marks: string[];
}

/** A band in the colour of each status, under a tick for each pull. */
export function Timeline({ source, period, now }: { source: Source; period: Period; now: number }) {
  const start = now - period.ms;
  const share = (ms: number) => `${(100 * ms) / period.ms}%`;
  const spans = spansOf(source, start, now);
  const pulls = source.pulls.filter(({ at }) => Date.parse(at) >= start);
  const course = spans.map(({ status }) => status).join(", then ") || "unknown";
  return (
    <div className="freshness">
      <div role="img" aria-label={`Freshness of ${source.name}: ${course}`}>
        {spans.map(({ status, from, to }) => (
          <span
            key={from}
            className="freshness-span"
            data-tone={tones[status]}
            style={{ right: share(now - to), width: share(to - from) }}
            title={`${status} from ${formatTime(from)} to ${formatTime(to)}`}
          />
        ))}
        {pulls.map(({ at, created, errorCode }) => (
          <span
            key={at}
            className="freshness-pull"
            data-tone={errorCode ? "bad" : created > 0 ? "accent" : "neutral"}
            style={{ right: share(Math.max(0, now - Date.parse(at))) }}
            title={`${formatTime(at)}: ${errorCode ?? count(created, "new event")}`}
          />
        ))}
      </div>
      <div className="freshness-marks" aria-hidden>
        {period.marks.map((mark) => (
          <span key={mark}>{mark}</span>
        ))}
      </div>
    </div>
  );
}

export function Legend() {
  return (
    <p className="meta freshness-legend" aria-hidden>
      {Object.entries(tones).map(([status, tone]) => (
        <span key={status} className="inline">
          <span className="freshness-span" data-tone={tone} />
          {status}
        </span>
      ))}
      <span className="inline">
        <span className="freshness-pull" data-tone="accent" />a pull with news
      </span>
    </p>
  );
}
