import { sourceEvent as sourceEventSchema } from "../../src/evidence/ingest/schema.ts";
import { ingestEvents } from "../../src/evidence/ingest/store.ts";
import { keepJson } from "../../src/kinds/records/save.ts";
import { versionRecorded } from "../../src/review/versions.ts";
import { act } from "../../src/store/workspace/action.ts";
import { PERSON } from "./cli.js";
import { openTestStore } from "./store.js";

const AT = "2026-03-02T09:00:00Z";

export const record = (id, fields) => ({
  id,
  type: "project",
  primary_family: "work",
  secondary_families: [],
  state_traits: ["dynamic"],
  scope: "team.payments",
  as_of: AT,
  summary: `About ${id}`,
  status: "active",
  situations: [],
  goals: [],
  open_questions: [],
  next_actions: [],
  evidence_refs: [],
  latest_journal_entry_id: "journal.first",
  ...fields,
});

/** Its evidence is `ref:<name>`, and it reports that the launch's status became `name`. */
export const observation = (name, fields) => ({
  id: `source.${name}`,
  source_system: "tracker",
  source_event: "updated",
  occurred_at: AT,
  observed_at: AT,
  actor_ref: "tracker",
  summary: `Now ${name}`,
  source_refs: [`ref:${name}`],
  change: { kind: "field", field: "status", new_value: name },
  idempotency: { key: name, dedupe_strategy: "semantic" },
  candidate_state_refs: ["launch"],
  ...fields,
});

export const output = (name, fields) => ({
  id: `model_output.${name}`,
  review_packet_id: `review_packet.${name}`,
  decision: "propose_updates",
  observations: [],
  state_proposals: [],
  memory_proposals: [],
  promotion_proposals: [],
  action_proposals: [],
  rollup_requests: [],
  uncertainty: [],
  missing_evidence: [],
  review_signal: {
    id: `review.${name}`,
    trigger_id: `trigger.${name}`,
    created_at: "2001-01-01T00:00:00Z",
    status: "committed",
    summary: `Review of ${name}`,
    journal_entry_refs: [],
    memory_entry_refs: [],
    rollup_requests: [],
    follow_up_refs: [],
  },
  ...fields,
});

export const patch = (state_patch, fields) => ({
  target_state_object_id: "launch",
  update_class: "direct",
  interpretation: "The tracker says so",
  state_patch,
  evidence_refs: ["ref:late"],
  uncertainty: [],
  approval_required: false,
  ...fields,
});

export const memory = (memory_key, fields) => ({
  agent_ref: "persona.ops",
  memory_key,
  layer: "active",
  memory_type: "lesson",
  summary: `Lesson ${memory_key}`,
  content: "Check twice",
  confidence: 0.7,
  evidence_refs: ["ref:late"],
  promotion_status: "private",
  approval_required: false,
  ...fields,
});

export const governance = (fields) => ({
  id: "careful",
  scope: "*",
  applies_to: ["state"],
  controlled_action: "edit",
  risk: "low",
  approval: { required: true, reason: "Money is involved" },
  allowed_actor_refs: [],
  approver_refs: [],
  evidence_requirements: [],
  blocked_effect: "pending_approval",
  ...fields,
});

export const ACCEPT_ALL = {
  id: "open",
  accept: [{ kind: "state" }, { kind: "memory" }, { kind: "action" }],
};

/** A store with the records `launch` and `picture`, and any policies given. */
export async function openStateStore(...policies) {
  const store = await openTestStore();
  const { person, agent, workspace } = store;
  const load = (collection, ...values) =>
    person("state.import", {
      items: values.map((value) => ({ collection, value })),
      replace: true,
    });
  const observe = (...events) =>
    ingestEvents(
      workspace,
      events.map((event) => sourceEventSchema.parse(event)),
    );
  await load("record", record("launch"), record("picture", { primary_family: "operating" }));
  if (policies.length > 0) await load("policy", ...policies);
  return {
    ...store,
    load,
    observe,
    async packetFor(name, options) {
      await observe(observation(name));
      return agent("packet", { trigger: `source.${name}`, ...options });
    },
    commit: (name, fields) => agent("state.commit", { output: output(name, fields) }),
    read: async (id, at) => (await person("state.show", { id, at })).state,
    decide: ({ revisionId }, value = "accepted", more = {}) =>
      person("decide", { revision: revisionId, value, ...more }),
  };
}

/** Appends a version beside any other of the same parent, as another replica would. */
export function fork(workspace, subject, parent, value) {
  return act({ workspace, actor: PERSON, requestId: crypto.randomUUID() }, async (action) => {
    const content = value && { body: keepJson(action, value), madeFrom: [] };
    const version = { kind: "state", parents: [parent], content, evidence: [] };
    return action.record(versionRecorded, subject, version);
  });
}
