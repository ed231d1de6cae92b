import { stringsIn } from "../../base/json.ts";
import { addressOf, subjectOf } from "../../kinds/records/collections.ts";
import { openRollupsOf } from "../../kinds/records/commit/queue.ts";
import { readJournal } from "../../kinds/records/journal.ts";
import { readCurrent } from "../../kinds/records/read.ts";
import { citedBy } from "../../kinds/records/record.ts";
import { type StateRecord, stateRecord } from "../../kinds/records/schema/record.ts";
import { versionRecorded } from "../../review/versions.ts";
import { eventById } from "../../store/views/events.ts";
import { wordsIn } from "../../store/views/words.ts";
import type { Indexer, Workspace } from "../../store/workspace/workspace.ts";
import { provenanceOf, sourceOf } from "./accepted.ts";
import { type Gathered, type Offer, offersWithin, supporting } from "./budget.ts";
import { clipped, clippedList } from "./quoting.ts";
import type { Ranked, Ranking } from "./rank.ts";
import type { Request } from "./request.ts";
import { domainsOf } from "./routing.ts";
import { inWords } from "./sections.ts";

const OWN_FIELDS_CHARACTERS = 1_600;

export const recordsIndexer: Indexer = {
  groups: ["records"],
  types: [versionRecorded.type],
  async entriesOf(workspace, subject) {
    if (!subject.startsWith(subjectOf("record", ""))) return undefined;
    const record = await readCurrent(workspace, "record", addressOf(subject).id);
    if (!record) return [];
    const position = eventById(workspace.db, record.version.id)?.position ?? 0;
    return [{ group: "records", position, ...findable(record.value) }];
  },
};

/** Records, each with its latest journal entry. */
export async function gatherRecords(
  request: Request,
  { ranked, total }: Ranking,
): Promise<Gathered> {
  const { workspace } = request.call;
  const offers = await offersWithin(request.budget, ranked, (each) => offerRecord(workspace, each));
  return { offers, totals: { state: total } };
}

async function offerRecord(
  workspace: Workspace,
  { subject, relevance, off_topic }: Ranked,
): Promise<Offer[]> {
  const record = await readCurrent(workspace, "record", addressOf(subject).id);
  if (!record) return [];
  const rollups = await openRollupsOf(workspace, subject);
  const stale = rollups.some(({ held }) => !held) ? "a rollup is due" : undefined;
  const entry = {
    ...provenanceOf(workspace.db, record, citedBy(record.value)),
    ...abridged(record.value),
    stale,
    off_topic,
  };
  const offer: Offer<"state"> = { section: "state", entry, relevance, ...sourceOf(record) };
  const journal = (await readJournal(workspace, record.id, 1)).map(({ entry: last, body }) => {
    const included = {
      id: last.id,
      state_object_id: record.id,
      created_at: last.created_at,
      interpretation: clipped(last.interpretation),
      uncertainty: clippedList(last.uncertainty),
      evidence_refs: clippedList(last.evidence_refs),
    };
    return supporting(offer, "journal", included, [body]);
  });
  return [offer, ...journal];
}

function abridged(record: StateRecord) {
  const { type, status, as_of, owner_refs, parent_state_refs } = record;
  const steps = record.next_actions.filter((step) => !["done", "canceled"].includes(step.status));
  return {
    type,
    status,
    as_of,
    summary: clipped(record.summary),
    goals: clippedList(record.goals),
    situations: clippedList(
      record.situations.map(({ label, state }) => `${label} (${inWords(state)})`),
    ).map((label) => ({
      label,
    })),
    blockers: clippedList(record.blockers ?? []),
    open_questions: clippedList(record.open_questions),
    next_actions: clippedList(steps.map(({ summary }) => summary)).map((summary, index) => ({
      summary,
      owner_ref: steps[index]?.summary === summary ? steps[index].owner_ref : undefined,
    })),
    owner_refs,
    parent_state_refs,
    child_state_refs: clippedList(record.child_state_refs ?? []),
    ...ownFieldsOf(record),
  };
}

/** The fields that its authors added to those that every record has: all that fit, and a count. */
function ownFieldsOf(record: StateRecord) {
  const own = Object.entries(record)
    .filter(([field]) => !Object.hasOwn(stateRecord.shape, field))
    .map(([field, value]) => [field, typeof value === "string" ? value : JSON.stringify(value)])
    .map((pair) => pair.map((text) => clipped(text)));
  let room = OWN_FIELDS_CHARACTERS;
  const included = own.filter((pair) => (room -= pair.join(" = ").length) >= 0);
  return {
    fields: included.length > 0 ? Object.fromEntries(included) : undefined,
    more_fields: own.length - included.length || undefined,
  };
}

/** Keys for the words that another instance is told. With the rest, it could probe them one by one. */
export function summaryKeys(text: string): string[] {
  return wordsIn(text).map((word) => `summary:${word}`);
}

function findable(record: StateRecord) {
  const { as_of: _, latest_journal_entry_id: __, ...words } = record;
  const { own, related } = domainsOf(record);
  return {
    text: Array.from(stringsIn([record.summary, words]), ([, text]) => text).join("\n"),
    keys: [
      `type:${record.type}`,
      `id:${record.id}`,
      ...summaryKeys([record.id, record.status, clipped(record.summary)].join("\n")),
      ...own.map((domain) => `own:${domain}`),
      ...related.map((domain) => `related:${domain}`),
      ...(record.owner_refs ?? []).map((owner) => `owner:${owner}`),
    ],
  };
}
