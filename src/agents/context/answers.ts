import * as z from "zod";
import { ID_PATTERN } from "../../base/ids.ts";
import type { DecisionValue } from "../../review/events.ts";
import type { Lists } from "./schema.ts";
import { detailsOf, inWords } from "./sections.ts";

export const statement = z.object({
  about: z.string().describe("The id of the record, fact, change or proposal"),
  text: z.string(),
  evidence: z.array(z.string()),
  quoted: z.boolean().optional().describe("A source's or proposer's words, which nobody accepted"),
  refersTo: z.string().optional().describe("The proposal or retired fact that it is about, quoted"),
});
type Statement = z.output<typeof statement>;

interface Question {
  question: string;
  /** The gap when there is nothing to say. */
  unanswered?: string;
  answer: (lists: Lists) => { statements: Statement[]; gaps: string[] };
}

type Cited = { id?: string; evidence_refs?: string[] };
type Accepted = Lists["state" | "memory"][number];

const NAME_CHARACTERS = 60;
const VERBS: Record<DecisionValue, string> = {
  accepted: "accepted this",
  accepted_with_follow_up: "accepted this with a follow-up",
  needs_changes: "sent this back",
  needs_clarification: "asked about this",
  rejected: "rejected this",
};

function say(
  { id = "", evidence_refs = [] }: Cited,
  text = "",
  more: Pick<Statement, "quoted" | "refersTo"> = {},
): Statement {
  return { about: id, text, evidence: [...new Set([id, ...evidence_refs])], ...more };
}

const QUOTED = { quoted: true };
const list = (items: string[]) => new Intl.ListFormat("en").format(items);
const firstFew = (items: string[]) =>
  list(items.length > 3 ? [...items.slice(0, 3), `${items.length - 3} more`] : items);
const who = (actor = "Someone") => actor.replace(/^person:/, "");
const acceptedIn = ({ state, memory }: Lists) => [...state, ...memory];
const isAbsentFrom = (others: Cited[]) => (item: Cited) => !others.some(({ id }) => id === item.id);

/** A record's id is a name that someone chose. A fact's is a hash, so its words stand for it. */
function nameOf({ id = "", summary = "" }: Accepted): string {
  if (!id.startsWith("fact.")) return id;
  const start = summary.slice(0, NAME_CHARACTERS).toWellFormed();
  return `“${start === summary ? summary.replace(/\.$/, "") : `${start}…`}”`;
}

function warningsAbout(item: Accepted, name = nameOf(item)): string[] {
  return [
    ...(item.stale ? [`${name} is stale: ${item.stale.replace(/\.$/, "")}.`] : []),
    ...(item.disputed ? [`${name} is disputed: versions or decisions compete.`] : []),
  ];
}

function marksOn({ disputed, stale }: Accepted): string {
  return (disputed ? "DISPUTED: " : "") + (stale ? "STALE: " : "");
}

function describeRecord(record: Lists["state"][number]): string {
  const { id, status, summary = "" } = record;
  const details = detailsOf(record).map(([label, text]) => `${label}: ${text}`);
  const sentences = [summary, ...details].map((text) => text.replace(/(?<![.!?…])$/, "."));
  return `${marksOn(record)}${id}${status ? ` (${status})` : ""}: ${sentences.join(" ")}`;
}

/** A plan and the change that carries it out have the same title. */
function titleOf({ kind, title }: Lists["objections"][number]): string {
  return kind === "document" ? `Document: ${title}` : title;
}

function reasonsFor(judged: Lists["objections"][number]): Statement[] {
  const explained = judged.decisions.filter(({ reason }) => reason);
  // Once the outcome has a reason of its own, the rounds before it explain nothing.
  const standing = explained.filter(({ value }) => value === judged.status);
  return (standing.length > 0 ? standing : explained).map(({ value, actor, reason }) => {
    const since = value === judged.status ? "" : ` (now ${inWords(judged.status)})`;
    const text = `${who(actor)} ${VERBS[value]}${since}, saying: ${reason}`;
    return say(judged, text, { refersTo: judged.title });
  });
}

/** One sentence for all facts, since the evidence has each one's lines. */
function groundsOf(facts: Lists["memory"]): Statement[] {
  const cited = facts.filter(({ cites }) => cites?.length);
  const [first] = cited;
  if (!first) return [];
  const places = cited.flatMap(({ cites = [] }) => cites);
  const files = [...new Set(places.map((place) => place.replace(/:[\d-]+$/, "")))];
  const subject = cited.length === 1 ? `${nameOf(first)} rests` : `${cited.length} facts rest`;
  const evidence_refs = cited.flatMap((fact) => say(fact).evidence);
  return [say({ id: first.id, evidence_refs }, `${subject} on ${firstFew(files)}.`)];
}

function unreviewedAmong(changes: Lists["changes"]): string[] {
  const { length } = changes.filter(({ commit_status }) => commit_status === "unreviewed");
  if (length === 0) return [];
  return [`${length} ${length === 1 ? "change has" : "changes have"} not been reviewed.`];
}

/** One sentence for each person or policy. */
function acceptorsOf(items: Accepted[]): Statement[] {
  const actors = new Set(items.flatMap(({ accepted_by }) => accepted_by ?? []));
  return [...actors].map((actor) => {
    const own = items.filter(({ accepted_by }) => accepted_by === actor);
    return say({ id: own[0]?.id }, `${who(actor)} accepted ${firstFew(own.map(nameOf))}.`);
  });
}

/** State System's eight north-star questions, answered from the lists of a package. */
const questions = {
  current_state: {
    question: "What is true now?",
    unanswered: "No record or fact has been accepted.",
    answer: (lists) => ({
      statements: [
        ...lists.state.map((record) => say(record, describeRecord(record))),
        ...lists.memory.map((fact) => say(fact, marksOn(fact) + fact.summary)),
      ],
      gaps: acceptedIn(lists).flatMap((item) => warningsAbout(item)),
    }),
  },
  why_this_state: {
    question: "Why is it so?",
    unanswered: "No reason has been recorded.",
    answer: ({ state, journal, memory, objections, acceptances, retired }) => ({
      statements: [
        ...journal.map(({ state_object_id: id = "", interpretation = "", evidence_refs }) =>
          say(
            { id, evidence_refs },
            interpretation.includes(id) ? interpretation : `${id}: ${interpretation}`,
          ),
        ),
        ...groundsOf(memory),
        ...[...objections, ...acceptances].flatMap(reasonsFor),
        ...retired.map(({ id, summary, retired_by, reason }) =>
          say({ id }, `${who(retired_by)} retired this fact, saying: ${reason}`, {
            refersTo: summary,
          }),
        ),
      ],
      gaps: state
        .filter(({ id }) => !journal.some(({ state_object_id }) => state_object_id === id))
        .map((record) => `${nameOf(record)} has no journal entry in this brief.`),
    }),
  },
  what_changed_recently: {
    question: "What changed recently?",
    answer: ({ changes, acceptances, objections }) => ({
      statements: [
        ...changes.map(({ id, summary, source_refs, commit_status = "" }) =>
          say({ id, evidence_refs: source_refs }, `(${inWords(commit_status)}) ${summary}`, QUOTED),
        ),
        ...[...acceptances, ...objections.filter(isAbsentFrom(acceptances))].map((judged) =>
          say(judged, `(${inWords(judged.status)}) ${titleOf(judged)}`, QUOTED),
        ),
      ],
      gaps: [
        ...unreviewedAmong(changes),
        ...changes.flatMap(({ stale, disputed }) => warningsAbout({ stale, disputed }, "A change")),
      ],
    }),
  },
  evidence: {
    question: "What is the evidence?",
    answer: (lists) => ({
      statements: [
        ...lists.evidence.map(({ ref, summary }) => say({ id: ref }, summary, QUOTED)),
        ...lists.memory.flatMap(({ cites = [], ...fact }) =>
          cites.length > 0
            ? say({ id: fact.id, evidence_refs: cites }, `${nameOf(fact)} cites ${list(cites)}.`)
            : [],
        ),
      ],
      gaps: [
        ...lists.unresolved.map(
          (ref) => `${ID_PATTERN.test(ref) ? "An event" : ref} is cited, but not held here.`,
        ),
        ...[...lists.state, ...lists.memory.filter(({ cites }) => !cites?.length)]
          .filter(({ evidence_refs }) => !evidence_refs?.length)
          .map((item) => `${nameOf(item)} cites no evidence.`),
      ],
    }),
  },
  uncertainty: {
    question: "What is uncertain?",
    answer: ({ state, memory, journal }) => ({
      statements: [
        ...[...state, ...memory].flatMap((item) =>
          warningsAbout(item).map((text) => say(item, text)),
        ),
        ...state.flatMap((record) =>
          (record.open_questions ?? []).map((text) => say(record, text)),
        ),
        ...journal.flatMap((entry) =>
          (entry.uncertainty ?? []).map((text) =>
            say({ ...entry, id: entry.state_object_id }, text),
          ),
        ),
      ],
      gaps: [],
    }),
  },
  responsibility: {
    question: "Who is responsible?",
    answer: (lists) => ({
      statements: [
        ...lists.state.flatMap(({ owner_refs: owners = [], ...record }) =>
          owners.length > 0
            ? say(record, `${record.id} is owned by ${list(owners.map(who))}.`)
            : [],
        ),
        ...acceptorsOf(acceptedIn(lists)),
        ...lists.governance.map((policy) => say(policy, policy.summary)),
      ],
      gaps: lists.state
        .filter(({ owner_refs }) => !owner_refs?.length)
        .map((record) => `${nameOf(record)} has no owner.`),
    }),
  },
  next_actions: {
    question: "What should happen next?",
    answer: ({ state, acceptances }) => ({
      statements: [
        ...state.flatMap((record) =>
          (record.next_actions ?? []).map(({ summary, owner_ref }) =>
            say(record, owner_ref ? `${summary} (${who(owner_ref)})` : summary),
          ),
        ),
        ...acceptances.flatMap((judged) =>
          judged.decisions
            .filter(({ value, reason }) => value === "accepted_with_follow_up" && reason)
            .map(({ reason }) => say(judged, `Follow up: ${reason}`, { refersTo: judged.title })),
        ),
      ],
      gaps: state.flatMap((record) =>
        (record.blockers ?? []).map((text) => `${nameOf(record)} is blocked: ${text}`),
      ),
    }),
  },
  broader_effects: {
    question: "What else does it affect?",
    answer: ({ state, changes }) => ({
      statements: [
        ...state.flatMap(({ parent_state_refs: parents = [], ...record }) =>
          parents.length > 0 ? say(record, `${record.id} rolls up into ${list(parents)}.`) : [],
        ),
        ...changes.flatMap(({ id, summary, source_refs, affected_state_refs: affected = [] }) =>
          affected.length > 1
            ? say({ id, evidence_refs: source_refs }, `This change touches ${list(affected)}.`, {
                quoted: true,
                refersTo: summary,
              })
            : [],
        ),
      ],
      gaps: state
        .filter(({ stale }) => stale)
        .map((record) => `${nameOf(record)} waits for a rollup.`),
    }),
  },
} satisfies Record<string, Question>;

export type QuestionKey = keyof typeof questions;
export const questionKeys = Object.keys(questions) as QuestionKey[];

export function answerTo(key: QuestionKey, lists: Lists) {
  const { question, unanswered, answer }: Question = questions[key];
  const { statements, gaps } = answer(lists);
  return {
    question,
    statements,
    evidence: [...new Set(statements.flatMap(({ evidence }) => evidence))],
    gaps: statements.length === 0 && unanswered ? [unanswered, ...gaps] : gaps,
  };
}
