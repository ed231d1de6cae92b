import { sourceEventByEventId, sourceEventById } from "../../evidence/ingest/read.ts";
import type { Action, Workspace } from "../../store/workspace/workspace.ts";
import { describeRequest, evidenceRefsOf, type Request } from "./change.ts";
import { subjectOf } from "./collections.ts";
import { type Current, readAll, readCurrent } from "./read.ts";
import type { Objection } from "./schema/output.ts";
import {
  type AcceptRule,
  type GovernancePolicy,
  isGovernance,
  type Policy,
} from "./schema/policy.ts";
import type { StateRecord } from "./schema/record.ts";

/** A request with what policies ask about it. */
interface Case {
  request: Request;
  /** Who asks, and the persona that they review as. */
  actors: readonly string[];
  record?: StateRecord;
  /** The refs that it cites, and those of the source events among them. */
  evidence: string[];
}

export interface Verdict {
  refused: Objection[];
  waiting: Objection[];
  /** The policy that accepts every request, if one does and nothing holds them back. */
  acceptedBy?: { actor: string; version: string };
  /** The governance policies that bear on the requests. */
  governedBy: GovernancePolicy[];
}

export async function govern(
  action: Action,
  requests: readonly Request[],
  actors: readonly string[],
): Promise<Verdict> {
  const policies = await readAll(action.workspace, "policy");
  action.guard(...policies.map(({ id }) => subjectOf("policy", id)));
  const asksForEvidence = policies.some(
    ({ value }) => isGovernance(value) && value.evidence_requirements.length > 0,
  );
  const cases: Case[] = [];
  for (const request of requests) {
    const { target_ref } = describeRequest(request);
    const target = await readCurrent(action.workspace, "record", target_ref);
    const record = target?.value ?? (request.type === "state" ? request.startsFrom : undefined);
    const evidence = asksForEvidence ? await evidenceOf(action.workspace, request) : [];
    cases.push({ request, actors, record, evidence });
  }
  return judge(cases, policies);
}

async function evidenceOf(workspace: Workspace, request: Request): Promise<string[]> {
  const refs = [...evidenceRefsOf(request)];
  for (const ref of evidenceRefsOf(request)) {
    const source =
      (await sourceEventByEventId(workspace, ref)) ?? (await sourceEventById(workspace, ref));
    refs.push(...(source?.event.source_refs ?? []));
  }
  const cited = request.type === "memory" ? request.memory.citations : undefined;
  return [...refs, ...(cited ?? []).flatMap(({ path, quote }) => (quote ? path : []))];
}

function judge(cases: Case[], policies: Current<Policy>[]): Verdict {
  const governance = policies.flatMap(({ value }) => (isGovernance(value) ? [value] : []));
  // A decision names one policy, so the one that covers most is the one that is asked.
  const covered = (policy: Current<Policy>) => cases.filter((each) => accepts(policy, each)).length;
  const [best] = policies.toSorted((one, other) => covered(other) - covered(one));

  const refused: Objection[] = [];
  const waiting: Objection[] = [];
  for (const each of cases) {
    const objection = (reason: string) => ({ ...describeRequest(each.request), reason });
    const bearing = governance.filter((policy) => bearsOn(policy, each));
    const blocking = bearing.filter(
      (policy) => blocks(policy, each) || unmet(policy, each).length > 0,
    );
    const toJudge = bearing.find((policy) => !policy.evidence_requirements.every(isRefPrefix));
    const refusing = blocking.filter(
      ({ risk, blocked_effect }) => risk === "forbidden" || blocked_effect === "rejected",
    );
    refused.push(...refusing.map((policy) => objection(reasonOf(policy, each))));
    const reason =
      blocking.map((policy) => reasonOf(policy, each)).at(0) ??
      (toJudge && requirementsOf(toJudge)) ??
      alwaysWaits(each.request) ??
      (best && accepts(best, each) ? undefined : "No policy accepts it, so it waits for a person.");
    if (reason && refusing.length === 0) waiting.push(objection(reason));
  }
  const isClear = best && refused.length + waiting.length === 0;
  return {
    refused,
    waiting,
    acceptedBy: isClear
      ? { actor: subjectOf("policy", best.id), version: best.version.id }
      : undefined,
    governedBy: governance.filter((policy) => cases.some((each) => bearsOn(policy, each))),
  };
}

function alwaysWaits(request: Request): string | undefined {
  if (request.type === "promotion") return "Every promotion needs approval.";
  if (request.approvalRequired) return "It is marked as needing approval.";
  if (request.type === "action")
    return request.action.risk === "high" ? "Its risk is high." : undefined;
  const hasCitations = request.type === "memory" && Boolean(request.memory.citations?.length);
  return hasCitations || evidenceRefsOf(request).length > 0 ? undefined : "It cites no evidence.";
}

/** A policy with competing versions accepts nothing. */
function accepts({ value, heads }: Current<Policy>, each: Case): boolean {
  return (
    heads.length === 1 && !isGovernance(value) && value.accept.some((rule) => covers(rule, each))
  );
}

function covers(rule: AcceptRule, { request, actors: [actor], record }: Case): boolean {
  const allows = (list: readonly unknown[] | undefined, value: unknown) =>
    list?.includes(value) ?? true;
  if (!allows(rule.actors, actor)) return false;
  switch (rule.kind) {
    case "state":
      return (
        request.type === "state" &&
        allows(rule.families, record?.primary_family) &&
        allows(rule.update_classes, request.entry.update_class)
      );
    case "memory":
      return request.type === "memory";
    case "action":
      return request.type === "action" && allows(rule.risks, request.action.risk);
  }
}

function bearsOn(
  { applies_to, scope, controlled_action }: GovernancePolicy,
  { request, record }: Case,
): boolean {
  const types = applies_to.map((type) =>
    type === "publication" || type === "tool" ? "action" : type,
  );
  if (!types.includes(request.type)) return false;
  if (request.type === "action")
    return ["*", request.action.payload?.controlled_action].includes(controlled_action);
  const names = [describeRequest(request).target_ref, record?.scope, record?.primary_family];
  return scope === "*" || names.some((name) => `${name}.`.startsWith(`${scope}.`));
}

function blocks(
  { risk, approval, allowed_actor_refs: allowed }: GovernancePolicy,
  { actors }: Case,
): boolean {
  const isAllowed = allowed.length === 0 || actors.some((actor) => allowed.includes(actor));
  return approval.required || risk === "high" || risk === "forbidden" || !isAllowed;
}

/** A requirement such as `github:` is checked here. Any other is prose, for a person to judge. */
function isRefPrefix(requirement: string): boolean {
  return /^\S+:\S*$/.test(requirement);
}

/**
 * A requirement in prose is unmet only if nothing is cited. Actions cannot cite, so they are
 * exempt.
 */
function unmet({ evidence_requirements }: GovernancePolicy, { request, evidence }: Case): string[] {
  return evidence_requirements.filter((requirement) =>
    isRefPrefix(requirement)
      ? !evidence.some((ref) => ref.startsWith(requirement))
      : evidence.length === 0 && request.type !== "action",
  );
}

export function requirementsOf(policy: GovernancePolicy, which = policy.evidence_requirements) {
  return `Policy ${policy.id} requires this evidence: ${which.join("; ")}`;
}

function reasonOf(policy: GovernancePolicy, each: Case): string {
  return blocks(policy, each)
    ? `Policy ${policy.id}: ${policy.approval.reason}`
    : requirementsOf(policy, unmet(policy, each));
}
