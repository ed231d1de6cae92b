import * as z from "zod";

/** Where a change stands outside the ledger and among others. Only kinds that land have this. */

const named = z.object({ id: z.string(), title: z.string() });

export const overlap = named.extend({ accepted: z.boolean(), paths: z.array(z.string()) });
export type Overlap = z.output<typeof overlap>;

const landed = z.object({ branch: z.string(), commit: z.string(), undone: z.boolean() });
export type Landed = z.output<typeof landed>;

const objection = z.object({
  id: z.string(),
  actor: z.string(),
  occurredAt: z.string(),
  value: z.string(),
  reason: z.string().nullable(),
  proposalId: z.string(),
  revisionId: z.string().describe("What it refused: this revision, a later round or a copy"),
});

export const landingStatus = z.object({
  landed: landed.nullable().describe("Where the default branch got it, judged by content"),
  spent: z
    .literal(true)
    .optional()
    .describe("It was accepted, but has landed and been undone, or the same change was refused"),
  objections: z
    .array(objection)
    .describe("Decisions against an accepted change, which stop it until a person decides again"),
  landsOn: z
    .object({ branch: z.string(), commit: z.string().nullable() })
    .nullable()
    .describe("If it is accepted and has not landed: the current branch, and its commit there"),
  stack: z.array(named).describe("From the bottom up: each rests on the one before"),
  overlaps: z.array(overlap).describe("Other proposals that change the same lines"),
});
export type LandingStatus = z.output<typeof landingStatus>;
