import { saveAsIs } from "../../src/kinds/records/save.ts";
import { act } from "../../src/store/workspace/action.ts";

const AT = "2026-03-02T09:00:00Z";

export const fact = (id, summary, more) => ({
  id,
  summary,
  content: summary,
  agent_ref: "agent:builder",
  memory_key: id,
  layer: "active",
  memory_type: "lesson",
  confidence: 1,
  evidence_refs: [],
  promotion_status: "proposed",
  created_at: AT,
  ...more,
});

export const record = (id, summary, more) => ({
  id,
  summary,
  type: "project",
  primary_family: "work",
  secondary_families: [],
  state_traits: ["dynamic"],
  scope: "shop",
  as_of: AT,
  situations: [],
  goals: [],
  open_questions: [],
  next_actions: [],
  evidence_refs: [],
  latest_journal_entry_id: "journal.none",
  ...more,
});

export const persona = (name, watched, more) => ({
  id: `persona.${name}`,
  name,
  role: `The ${name} agent`,
  mission: "Keep things moving.",
  facets: [],
  anti_facets: [],
  state_domains_watched: watched,
  authority_boundaries: [],
  communication_posture: "Plain.",
  ...more,
});

export const sourceEvent = (name, summary, more) => ({
  id: `source.${name}`,
  summary,
  source_system: "tracker",
  source_event: "issue.updated",
  occurred_at: AT,
  observed_at: AT,
  actor_ref: "tracker",
  source_refs: [`tracker:${name}`],
  change: { kind: "note" },
  idempotency: { key: name, dedupe_strategy: "source_event_id" },
  ...more,
});

/** Makes the values current in one commit, with no review. */
export function seed(workspace, collection, values) {
  const call = { workspace, actor: "person:reviewer@example.com", requestId: crypto.randomUUID() };
  return act(call, async (action) => {
    const versions = [];
    for (const value of values) versions.push(await saveAsIs(action, collection, value));
    return versions[0];
  });
}
