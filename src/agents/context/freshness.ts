import { healthOfSources } from "../../sources/health.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { clipped, named } from "./quoting.ts";
import type { SourceFreshness } from "./schema.ts";

const WATERMARK_CHARACTERS = 80;
const TIMES_WHILE_FRESH = /( is fresh: )checked at [\dT:.-]+Z, stale after [\dT:.-]+Z/g;
const VERDICTS = {
  fresh: "is fresh",
  stale: "is STALE",
  failed: "has FAILED",
  unknown: "is UNKNOWN",
};

/** Neither a source's place nor its error's words, since a package is recorded and synced. */
export async function freshnessOfSources(workspace: Workspace, now: Date) {
  return (await healthOfSources(workspace, now)).map(
    (source): SourceFreshness => ({
      name: source.name,
      status: source.status,
      checked_at: source.checkedAt,
      source_watermark: source.watermark && clipped(source.watermark, WATERMARK_CHARACTERS),
      stale_after: source.staleAfter,
      requires_refresh_before_external_action: source.refreshRequired,
    }),
  );
}

export function caveatOn(source: SourceFreshness, isTerse: boolean): string {
  const verdict = `Source ${named(source.name)} ${VERDICTS[source.status]}`;
  if (isTerse) return `${verdict}.`;
  const facts = [
    source.checked_at
      ? `checked at ${source.checked_at}, stale after ${source.stale_after}`
      : "never pulled",
    source.source_watermark && `watermark ${named(source.source_watermark)}`,
  ];
  const refresh = source.requires_refresh_before_external_action
    ? " Pull it before any outside action."
    : "";
  return `${verdict}: ${facts.filter(Boolean).join(", ")}.${refresh}`;
}

export function saysFresh(caveat: string): boolean {
  return /^Source (\S+|".*") is fresh[:.]/.test(caveat);
}

/** A pull that finds nothing moves only these times, which is no reason for another package. */
export function undated(text: string): string {
  return text.replace(TIMES_WHILE_FRESH, "$1");
}

/** When the first of those that are told as fresh no longer is. */
export function freshUntil(sources: readonly SourceFreshness[] = []): number {
  const fresh = sources.filter(({ status }) => status === "fresh");
  return Math.min(...fresh.map(({ stale_after }) => Date.parse(stale_after ?? "")));
}
