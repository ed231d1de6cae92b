import type { SourceEvent } from "../../evidence/ingest/schema.ts";
import { ingestEvents } from "../../evidence/ingest/store.ts";
import type { Persona } from "../../kinds/records/schema/persona.ts";
import type { Input } from "../operations/registry.ts";
import type { Stage } from "./stage.ts";

const LAUNCH = "state.checkout-launch";
const PROVIDER = "state.payment-provider";
const PICTURE = "state.payments-picture";

const PERSONAS = [
  persona("release", "Release manager", "Ship on the dates that were promised.", [
    "work",
    "operating",
  ]),
  persona("partners", "Partner manager", "Keep providers and their contracts in good order.", [
    "relationship",
  ]),
];

const RECORDS = {
  [PICTURE]: {
    type: "operating_picture",
    summary: "Payments has one launch under way and one provider contract to renew.",
    child_state_refs: [LAUNCH, PROVIDER],
  },
  [LAUNCH]: {
    summary: "The new checkout launches once retries are safe.",
    status: "on_track",
    goals: ["No customer is charged twice"],
    owner_refs: ["persona.release"],
    parent_state_refs: [PICTURE],
  },
  [PROVIDER]: {
    type: "deal",
    primary_family: "relationship",
    summary: "The card provider's contract is up for renewal.",
    status: "negotiating",
    open_questions: ["Does the new contract raise the rate limit?"],
    owner_refs: ["persona.partners"],
    parent_state_refs: [PICTURE],
  },
};

const EVENTS = [
  statusChange(
    "renewal-signed",
    PROVIDER,
    ["negotiating", "signed"],
    "The provider countersigned the renewal.",
  ),
  statusChange(
    "load-test-failed",
    LAUNCH,
    ["on_track", "at_risk"],
    "The load test charged two cards twice.",
  ),
  statusChange(
    "fix-merged",
    LAUNCH,
    ["at_risk", "retesting"],
    "The idempotency fix is merged, and a new load test is booked.",
  ),
];

/** One change accepted, one waiting with its rollup held, and one trigger not yet reviewed. */
export async function stageState({ person, agent, workspace }: Stage): Promise<void> {
  await person("state.import", {
    items: PERSONAS.map((value) => ({ collection: "persona", value })),
  });
  for (const [id, set] of Object.entries(RECORDS)) {
    const { revisionId } = await agent("state.propose", { id, set });
    await person("decide", { revision: revisionId, value: "accepted" });
  }
  await ingestEvents(workspace, EVENTS);

  const { reviews } = await agent("state.review", { limit: 1 });
  await person("decide", {
    revision: reviews[0]?.proposalId ?? "",
    value: "accepted",
    message: "The signed copy is filed.",
  });

  const packet = await agent("packet", {
    trigger: "source.load-test-failed",
    persona: "persona.release",
  });
  await agent("state.commit", { output: launchAtRisk(packet.id) });
}

function launchAtRisk(packetId: string): Input<"state.commit">["output"] {
  return {
    id: "model_output.load-test-failed",
    review_packet_id: packetId,
    decision: "propose_updates",
    observations: ["Both double charges followed a timeout."],
    state_proposals: [
      {
        target_state_object_id: LAUNCH,
        update_class: "interpretive",
        interpretation: "Double charges under load break the launch's one goal.",
        state_patch: { status: "at_risk", blockers: ["A retry after a timeout can charge twice"] },
        evidence_refs: ["tracker:load-test-failed"],
        uncertainty: ["It has only been seen against the provider's sandbox."],
        approval_required: true,
      },
    ],
    memory_proposals: [],
    promotion_proposals: [],
    action_proposals: [
      { summary: "Warn support that the launch may slip.", risk: "low", approval_required: true },
    ],
    rollup_requests: [{ state_object_id: PICTURE, reason: "The only launch is at risk." }],
    uncertainty: [],
    missing_evidence: [
      {
        summary: "The provider's own log of both charges",
        needed_ref_or_source: "provider dashboard",
      },
    ],
    review_signal: {
      id: "review.load-test-failed",
      trigger_id: "trigger.load-test-failed",
      created_at: new Date().toISOString(),
      status: "pending_approval",
      summary: "The checkout launch is at risk",
      journal_entry_refs: [],
      memory_entry_refs: [],
      rollup_requests: [],
      follow_up_refs: [],
    },
  };
}

function persona(key: string, name: string, mission: string, watched: string[]): Persona {
  return {
    id: `persona.${key}`,
    name,
    role: name,
    mission,
    facets: [],
    anti_facets: [],
    state_domains_watched: watched,
    authority_boundaries: ["Tells no customer anything without approval."],
    communication_posture: "Brief, with the evidence first.",
  };
}

function statusChange(
  key: string,
  record: string,
  [old_value, new_value]: string[],
  summary: string,
): SourceEvent {
  const now = new Date().toISOString();
  return {
    id: `source.${key}`,
    source_system: "tracker",
    source_event: "issue.updated",
    occurred_at: now,
    observed_at: now,
    actor_ref: "tracker",
    summary,
    source_refs: [`tracker:${key}`],
    change: { kind: "field_change", object_ref: record, field: "status", old_value, new_value },
    idempotency: { key: `tracker:${key}`, dedupe_strategy: "source_ref_and_change" },
    candidate_state_refs: [record],
  };
}
