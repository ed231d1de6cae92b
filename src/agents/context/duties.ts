import { readAll } from "../../kinds/records/read.ts";
import { isGovernance } from "../../kinds/records/schema/policy.ts";
import { ALWAYS_RELEVANT, type Offer } from "./budget.ts";
import { clipped } from "./quoting.ts";
import type { Request } from "./request.ts";

/** What the reader may and may not do. Its limits come before anything else that it is told. */
export async function gatherDuties({ call, persona }: Request): Promise<Offer[]> {
  const offers: Offer[] = [];
  const controlled = new Set<string>();
  if (persona) {
    for (const boundary of persona.value.authority_boundaries) {
      const entry = clipped(boundary);
      offers.push({
        section: "authority",
        entry,
        relevance: ALWAYS_RELEVANT,
        madeFrom: [persona.body],
      });
    }
  }
  for (const { value: policy, body, heads } of await readAll(call.workspace, "policy")) {
    if (!isGovernance(policy)) continue;
    const { id, controlled_action, scope, risk, approval } = policy;
    const approval_required = approval.required || risk === "high" || risk === "forbidden";
    const forbidden = risk === "forbidden" ? "Forbidden: " : "";
    const summary = clipped(`${forbidden}${controlled_action} in ${scope}. ${approval.reason}`);
    const entry = { id, summary, approval_required, disputed: heads.length > 1 || undefined };
    offers.push({ section: "governance", entry, relevance: ALWAYS_RELEVANT, madeFrom: [body] });
    if (approval_required) controlled.add(controlled_action);
  }
  if (!persona) return offers;
  for (const id of new Set([...(persona.value.allowed_actions ?? []), ...controlled])) {
    if (id === "*") continue;
    const entry = { id, approval_required: controlled.has(id) || controlled.has("*") };
    offers.push({ section: "actions", entry, relevance: 0, madeFrom: [persona.body] });
  }
  return offers;
}
