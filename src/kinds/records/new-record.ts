import type { Fields } from "./schema/fields.ts";
import { recordType, type StateRecord } from "./schema/record.ts";

/** Protected once a record exists, so this is the only chance to choose them. */
export const CHOSEN_AT_START = [
  "type",
  "primary_family",
  "secondary_families",
  "state_traits",
  "scope",
];

const FAMILY_OF: Record<StateRecord["type"], StateRecord["primary_family"]> = {
  project: "work",
  campaign: "work",
  meeting: "work",
  obligation: "work",
  deal: "work",
  client: "relationship",
  relationship: "relationship",
  person: "relationship",
  organization: "organizational_identity",
  mission: "organizational_identity",
  strategy: "organizational_identity",
  principle: "organizational_identity",
  role: "role_and_persona",
  agent: "role_and_persona",
  onboarding: "onboarding",
  norm: "operating",
  operating_picture: "operating",
  decision_area: "governance",
  capability: "knowledge",
};

/** The draft checks the chosen fields, together with the patch. */
export function newRecord(id: string, at: string, set: Fields): StateRecord {
  const type = recordType.catch("project").parse(set.type);
  return {
    id,
    type,
    primary_family: FAMILY_OF[type],
    secondary_families: [],
    state_traits: ["dynamic"],
    scope: "workspace",
    as_of: at,
    summary: id,
    status: "active",
    situations: [],
    goals: [],
    open_questions: [],
    next_actions: [],
    evidence_refs: [],
    latest_journal_entry_id: "",
    ...Object.fromEntries(Object.entries(set).filter(([field]) => CHOSEN_AT_START.includes(field))),
  };
}
