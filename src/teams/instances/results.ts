import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { instant } from "../../evidence/ingest/schema.ts";
import { readCursor, writeCursor } from "../../store/log/cursors.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { instanceRef } from "./refs.ts";

const ref = z.string().min(1).max(500);

const check = z.looseObject({
  scope_key: z.string().min(1),
  instance_ref: instanceRef,
  checked_at: instant,
});

/** State System's record of whether a source could be reached. */
export const preflightResult = check.extend({
  preflight_ref: ref,
  connector_ref: ref.optional(),
  source_ref: ref.optional(),
  status: z.enum(["passed", "failed", "planned"]),
  stale_after: instant.optional(),
  ttl_seconds: z.int32().min(0).optional(),
});

/** These bases say nothing about what a source holds. */
const INDIRECT_BASES = ["probe_only", "package_generation"];

/** State System's record of how recent a source is. */
export const freshnessResult = check
  .extend({
    connector_ref: ref,
    status: z.enum(["fresh", "stale", "failed", "unknown"]),
    source_watermark: z.string().max(500),
    stale_after: instant,
    watermark_basis: z.enum([
      ...INDIRECT_BASES,
      "declared_gap",
      "source_content",
      "source_event",
      "source_index",
      "derived_index",
      "remote_head",
      "local_checkout",
      "sync_index",
      "remote_corpus",
    ]),
    latest_remote_head_at: instant.optional(),
    latest_local_checkout_at: instant.optional(),
    latest_sync_index_at: instant.optional(),
    latest_remote_corpus_at: instant.optional(),
  })
  .refine(
    ({ status, watermark_basis: basis, ...result }) =>
      status !== "fresh" ||
      !(
        [...INDIRECT_BASES, "declared_gap"].includes(basis) ||
        (basis === "local_checkout" &&
          isBefore(result.latest_local_checkout_at, result.latest_remote_head_at)) ||
        (basis === "sync_index" &&
          isBefore(result.latest_sync_index_at, result.latest_remote_corpus_at))
      ),
    { path: ["status"], error: "cannot be fresh on this watermark_basis, or behind its remote" },
  );

const isBefore = (one = "", other = "") => Date.parse(one) < Date.parse(other);

export type PreflightResult = z.output<typeof preflightResult>;
export type FreshnessResult = z.output<typeof freshnessResult>;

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

export function accessCheck(result: PreflightResult): Check {
  const { status, checked_at, stale_after, ttl_seconds } = result;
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
