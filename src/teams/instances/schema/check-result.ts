import * as z from "zod";
import { instant } from "../../../evidence/ingest/schema.ts";
import { instanceRef } from "../refs.ts";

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
export const INDIRECT_BASES = ["probe_only", "package_generation"];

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
