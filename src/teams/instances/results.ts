import { sha256 } from "../../base/hash.ts";
import { readCursor, writeCursor } from "../../store/log/cursors.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import {
  type FreshnessResult,
  INDIRECT_BASES,
  type PreflightResult,
} from "./schema/check-result.ts";

/**
 * What another tool found when it checked a connector. Like a source's own history it is kept in a
 * cursor: it is no evidence, and holds for this store only.
 */

/** How long a preflight counts as proof of access, unless it says otherwise. */
export const ACCESS_HOLDS_MS = 24 * 60 * 60 * 1000;

type Check = { checkedAt: number; staleAfter: number } & (
  | { of: "access"; status: PreflightResult["status"] }
  | { of: "freshness"; status: FreshnessResult["status"]; watermark: string; isIndirect: boolean }
);

export function accessCheck({
  status,
  checked_at,
  stale_after,
  ttl_seconds,
}: PreflightResult): Check {
  const checkedAt = Date.parse(checked_at);
  const holdsMs = ttl_seconds === undefined ? ACCESS_HOLDS_MS : ttl_seconds * 1000;
  const staleAfter = stale_after ? Date.parse(stale_after) : checkedAt + holdsMs;
  return { of: "access", status, checkedAt, staleAfter };
}

export function freshnessCheck(result: FreshnessResult): Check {
  return {
    of: "freshness",
    status: result.status,
    checkedAt: Date.parse(result.checked_at),
    staleAfter: Date.parse(result.stale_after),
    watermark: result.source_watermark,
    isIndirect: INDIRECT_BASES.includes(result.watermark_basis),
  };
}

/** The latest check of each scope counts. Returns whether this is now that one. */
export async function keepCheck(
  workspace: Workspace,
  connector: string,
  scope: string,
  check: Check,
) {
  const checks = await checksOf(workspace, connector);
  const key = sha256(`${check.of} ${scope}`);
  if (check.checkedAt <= (checks[key]?.checkedAt ?? -Infinity)) return false;
  await writeCursor(workspace.ledger.log, cursorOf(connector), { ...checks, [key]: check });
  return true;
}

export type Reported = Awaited<ReturnType<typeof reportedOn>>;

/** A connector's access and freshness as of now. Where its scopes differ, the worst counts. */
export async function reportedOn(workspace: Workspace, connector: string) {
  const checks = Object.values(await checksOf(workspace, connector));
  const isOverdue = ({ staleAfter }: Check) => Date.now() > staleAfter;

  const accesses = checks
    .filter((check) => check.of === "access")
    .map((check) => (check.status === "passed" && isOverdue(check) ? "expired" : check.status));
  const access = (["failed", "expired", "passed"] as const).find((each) => accesses.includes(each));

  // An indirect check can never be fresh, so only its failure is held against the others.
  const recencies = checks
    .filter((check) => check.of === "freshness")
    .filter(({ isIndirect, status }) => !isIndirect || status === "failed")
    .map((check) =>
      check.status === "fresh" && isOverdue(check) ? { ...check, status: "stale" as const } : check,
    );
  const [worst] = ["failed", "stale", "unknown", "fresh"].flatMap((each) =>
    recencies.filter(({ status }) => status === each),
  );
  return {
    access,
    status: worst?.status,
    watermark: worst?.watermark,
    checkedAt: worst && new Date(worst.checkedAt).toISOString(),
    staleAfter: worst && new Date(worst.staleAfter).toISOString(),
  };
}

const cursorOf = (connector: string) => `instance:results:${sha256(connector)}`;

async function checksOf({ ledger }: Workspace, connector: string): Promise<Record<string, Check>> {
  return (await readCursor(ledger.log, cursorOf(connector))) ?? {};
}
