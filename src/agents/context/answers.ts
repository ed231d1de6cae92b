import * as z from "zod";
import { shortId } from "../../base/ids.ts";
import type { Lists } from "./schema.ts";
import { fieldsInWords, inWords } from "./sections.ts";

export const statement = z.object({
  about: z.string().describe("The id of the record, fact, change or proposal"),
  text: z.string(),
  evidence: z.array(z.string()),
  quoted: z.boolean().optional().describe("A source's or proposer's words, which nobody accepted"),
});
type Statement = z.output<typeof statement>;

interface Question {
  question: string;
  /** The gap when there is nothing to say. */
  unanswered?: string;
  answer: (told: Lists) => { statements: Statement[]; gaps: string[] };
}

type Cited = { id?: string; evidence_refs?: string[] };

function say({ id = "", evidence_refs = [] }: Cited, text = "", quoted?: true): Statement {
  return { about: id, text, evidence: [...new Set([id, ...evidence_refs])], quoted };
}

const nameOf = ({ id = "" }: Cited) => shortId(id);
const acceptedIn = ({ state, memory }: Lists) => [...state, ...memory];
const isAbsentFrom = (others: Cited[]) => (item: Cited) => !others.some(({ id }) => id === item.id);

function doubtsAbout(item: Cited & { stale?: string; disputed?: boolean }): string[] {
  return [
    ...(item.stale ? [`${nameOf(item)} is stale: ${item.stale.replace(/\.$/, "")}.`] : []),
    ...(item.disputed ? [`${nameOf(item)} is disputed: versions or decisions compete.`] : []),
  ];
}

function unreviewedAmong(changes: Lists["changes"]): string[] {
  const [first, ...others] = changes.filter(({ commit_status }) => commit_status === "unreviewed");
  if (!first) return [];
  const which = others.length > 0 ? `${others.length + 1} changes have` : `${nameOf(first)} has`;
  return [`${which} not been reviewed.`];
}

/** State System's eight north-star questions, answered from the lists of a package. */
const questions = {
  current_state: {
    question: "What is true now?",
    unanswered: "No record or fact has been accepted.",
    answer: (told) => ({
      statements: acceptedIn(told).map((item) => {
        const marks = [item.disputed && "DISPUTED", item.stale && "STALE", item.status];
        const fields = fieldsInWords(told.state.find((record) => record === item));
        const text = [...marks, item.summary].filter(Boolean).join(": ");
        return say(item, fields ? `${text} (${fields})` : text);
      }),
      gaps: acceptedIn(told).flatMap(doubtsAbout),
    }),
  },
  why_this_state: {
    question: "Why is it so?",
    unanswered: "No reason has been recorded.",
    answer: ({ state, journal, memory, objections, acceptances }) => ({
      statements: [
        ...journal.map((entry) =>
          say({ ...entry, id: entry.state_object_id }, entry.interpretation),
        ),
        ...memory.flatMap((fact) =>
          fact.cites?.length ? say(fact, `It rests on ${fact.cites.join(", ")}.`) : [],
        ),
        ...[...objections, ...acceptances].flatMap((judged) =>
          judged.decisions.flatMap(({ value, reason }) => {
            const since = value === judged.status ? "" : `, now ${inWords(judged.status)}`;
            return reason ? say(judged, `${inWords(value)}${since}: ${reason}`) : [];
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
          say({ id, evidence_refs: source_refs }, `(${inWords(commit_status)}) ${summary}`, true),
        ),
        ...[...acceptances, ...objections.filter(isAbsentFrom(acceptances))].map((judged) =>
          say(judged, `(${inWords(judged.status)}) ${judged.title}`, true),
        ),
      ],
      gaps: [...unreviewedAmong(changes), ...changes.flatMap(doubtsAbout)],
    }),
  },
  evidence: {
    question: "What is the evidence?",
    answer: (told) => ({
      statements: [
        ...told.evidence.map(({ ref, summary }) => say({ id: ref }, summary, true)),
        ...told.memory.flatMap(({ id, cites = [] }) =>
          cites.length > 0 ? say({ id, evidence_refs: cites }, `Cites ${cites.join(", ")}.`) : [],
        ),
      ],
      gaps: [
        ...told.unresolved.map((ref) => `${ref} is cited, but not held here.`),
        ...[...told.state, ...told.memory.filter(({ cites }) => !cites?.length)]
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
          doubtsAbout(item).map((text) => say(item, text)),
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
    answer: (told) => ({
      statements: [
        ...told.state.flatMap((record) =>
          record.owner_refs?.length ? say(record, `Owned by ${record.owner_refs.join(", ")}.`) : [],
        ),
        ...acceptedIn(told).flatMap((item) =>
          item.accepted_by ? say(item, `Accepted by ${item.accepted_by}.`) : [],
        ),
        ...told.governance.map((policy) => say(policy, policy.summary)),
      ],
      gaps: told.state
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
            say(record, owner_ref ? `${summary} (${owner_ref})` : summary),
          ),
        ),
        ...acceptances.flatMap((judged) =>
          judged.decisions
            .filter(({ value, reason }) => value === "accepted_with_follow_up" && reason)
            .map(({ reason }) => say(judged, `Follow up: ${reason}`)),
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
        ...state.flatMap((record) =>
          record.parent_state_refs?.length
            ? say(record, `Rolls up into ${record.parent_state_refs.join(", ")}.`)
            : [],
        ),
        ...changes.flatMap(({ id, source_refs, affected_state_refs: affected = [] }) =>
          affected.length > 1
            ? say({ id, evidence_refs: source_refs }, `Touches ${affected.join(", ")}.`, true)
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

export function answerTo(key: QuestionKey, told: Lists) {
  const { question, unanswered, answer }: Question = questions[key];
  const { statements, gaps } = answer(told);
  return {
    question,
    statements,
    evidence: [...new Set(statements.flatMap(({ evidence }) => evidence))],
    gaps: statements.length === 0 && unanswered ? [unanswered, ...gaps] : gaps,
  };
}
