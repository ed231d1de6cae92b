import * as z from "zod";
import { name, risk, setOf, texts } from "./fields.ts";
import { family, updateClass } from "./record.ts";

export const proposalType = z.enum(["state", "memory", "promotion", "action"]);

/** State System's governance policy. It can only hold back or refuse. */
export const governancePolicy = z.looseObject({
  id: name,
  scope: z.string(),
  applies_to: setOf(z.enum([...proposalType.options, "publication", "tool"])),
  controlled_action: z.string(),
  risk,
  approval: z.looseObject({ required: z.boolean(), reason: z.string() }),
  allowed_actor_refs: texts,
  approver_refs: texts,
  evidence_requirements: texts,
  blocked_effect: z.enum(["pending_approval", "rejected"]),
  notes: texts.optional(),
});
export type GovernancePolicy = z.output<typeof governancePolicy>;

const actors = texts.optional();

const acceptRule = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("state"),
    actors,
    families: z.array(family).optional(),
    update_classes: z.array(updateClass).optional(),
  }),
  z.strictObject({ kind: z.literal("memory"), actors }),
  z.strictObject({
    kind: z.literal("action"),
    actors,
    risks: z.array(risk.extract(["low", "medium"])).optional(),
  }),
]);
export type AcceptRule = z.output<typeof acceptRule>;

/** What a person allows without being asked. Strict, because a misspelt condition would widen it. */
export const permissionPolicy = z.strictObject({
  id: name,
  description: z.string().optional(),
  accept: z.array(acceptRule).default([]),
  send: z
    .array(z.strictObject({ runner: z.string().toLowerCase(), sources: texts }))
    .default([])
    .describe("The sources whose triggers a remote runner may be sent"),
});
export type PermissionPolicy = z.output<typeof permissionPolicy>;

export const policy = z.union([governancePolicy, permissionPolicy]);
export type Policy = z.output<typeof policy>;

export function isGovernance(policy: object): policy is GovernancePolicy {
  return "applies_to" in policy;
}

/** State System's own approval rules: only flagged proposals, promotions and high risks wait. */
export const stateSystemPolicy: PermissionPolicy = {
  id: "state-system",
  description: "Accept whatever State System commits without approval.",
  accept: [{ kind: "state" }, { kind: "memory" }, { kind: "action" }],
  send: [],
};
