const EVERY_MS = 1_000;

/** A terminal draws a line of progress over the last one. */
export type Report = (line: string, kind?: "progress") => void;

/** Reports how far `doing` has got, at most once a second. Quick or finished work says nothing. */
export function progress(report: Report | undefined, doing: string, unit = "events") {
  let reportedAt = performance.now();
  return (done: number, total?: number): void => {
    if (performance.now() - reportedAt < EVERY_MS || done >= (total ?? Infinity)) return;
    reportedAt = performance.now();
    const counts = total === undefined ? [done] : [done, total];
    report?.(
      `${doing}: ${counts.map((count) => count.toLocaleString("en")).join(" of ")} ${unit}`,
      "progress",
    );
  };
}
