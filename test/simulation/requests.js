import { sampleEvent } from "../support/source-events.js";
import { all, headsOf } from "./model.js";

const PEOPLE = ["person:reviewer@example.com", "person:lead@example.com"];
const AGENTS = ["agent:builder", "agent:writer"];
const VALUES = ["accepted", "accepted", "accepted_with_follow_up", "needs_changes", "rejected"];

/**
 * Each kind of request: how often it comes, how to `draw` one from what the model holds (with a
 * field left undefined if there is nothing to aim it at), and how to `send` it as an operation.
 */
export const KINDS = {
  newDocument: {
    weight: 1,
    draw: () => ({}),
    send: ({ text }) => ["doc.new", { title: "Plan", body: text }, "versionId"],
  },
  save: {
    weight: 3,
    isPersons: true,
    draw({ model, dice, version }) {
      const { id, subject } = version() ?? {};
      const joins = dice.oneIn(2) ? headsOf(model, subject).map((head) => head.id) : [];
      return { base: id, joins };
    },
    send: ({ base, joins, text }, id) => [
      "doc.save",
      { document: id(base), base: id(base), joins: joins.map((each) => id(each)), body: text },
      "versionId",
    ],
  },
  proposeDocument: {
    weight: 4,
    draw({ version, revises }) {
      const { id, subject } = version() ?? {};
      return { base: id, revises: revises({ subject }) };
    },
    send: ({ base, revises, text }, id) => [
      "doc.propose",
      { document: id(base), base: id(base), body: text, ...continuing(revises, id) },
      "revisionId",
    ],
  },
  proposeState: {
    weight: 4,
    draw({ dice, revises }) {
      const subject = dice.pick(["launch", "hiring"]);
      return { subject, revises: revises({ subject }) };
    },
    send: ({ subject, revises, text }, id) => [
      "state.propose",
      { id: subject, set: { summary: text }, ...(revises && { revises: id(revises) }) },
      "revisionId",
    ],
  },
  proposeCode: {
    weight: 1,
    draw: ({ revises }) => ({ revises: revises({ kind: "code" }) }),
    send({ revises, text }, id, world) {
      const paths = [world.writeFile(text)];
      return ["propose", { title: "Change", paths, ...continuing(revises, id) }, "revisionId"];
    },
  },
  comment: {
    weight: 2,
    draw: ({ recent }) => ({ revision: recent("revision")?.id }),
    send: ({ revision, text }, id) => [
      "comment",
      { proposal: id(revision), message: text },
      "commentId",
    ],
  },
  resolve: {
    weight: 1,
    draw: ({ recent, dice }) => ({ comment: recent("comment")?.id, resolved: !dice.oneIn(3) }),
    send: ({ comment, resolved }, id) => ["comment.resolve", { comment: id(comment), resolved }],
  },
  ask: {
    weight: 2,
    draw: ({ recent, dice }) => ({ revision: recent("revision")?.id, advisory: dice.oneIn(3) }),
    send: ({ revision, advisory, text }, id) => [
      "ask",
      { proposal: id(revision), advisory, message: text },
      "questionId",
    ],
  },
  answer: {
    weight: 2,
    isPersons: true,
    draw({ recent, replaces }) {
      const question = recent("question")?.id;
      return { question, replaces: replaces("answer", { question }) };
    },
    send: ({ question, replaces, text }, id) => [
      "answer",
      { question: id(question), replaces: replaces.map((each) => id(each)), message: text },
      "answerId",
    ],
  },
  decide: {
    weight: 12,
    isPersons: true,
    draw({ recent, replaces, dice }) {
      const revision = recent("revision")?.id;
      return { revision, value: dice.pick(VALUES), replaces: replaces("decision", { revision }) };
    },
    send: ({ revision, value, replaces, text }, id) => [
      "decide",
      {
        revision: id(revision),
        value,
        replaces: replaces.map((each) => id(each)),
        message: text,
        overturn: true,
      },
      "decisionId",
    ],
  },
  withdraw: {
    weight: 1,
    draw: ({ recent }) => ({ proposal: recent("revision")?.proposal }),
    send: ({ proposal }, id) => ["withdraw", { proposal: id(proposal) }],
  },
  ingest: {
    weight: 2,
    draw: ({ dice }) => ({ number: dice.below(3), delivery: dice.below(2) }),
    send({ number, delivery }) {
      const event = sampleEvent(number, { id: `source.${number}.${delivery}` });
      return ["ingest", {}, "eventId", [Buffer.from(JSON.stringify(event))]];
    },
  },
  erase: {
    weight: 2,
    isPersons: true,
    // Erasing a record's text also takes each later version, which the model does not follow.
    draw({ model, dice }) {
      const erasable = model.events.filter((each) => each.text && typeof each.subject !== "string");
      return { text: dice.pick(erasable)?.text };
    },
    send: ({ text }) => ["erase", { text }, "erasureId"],
  },
};

const continuing = (revises, id) => (revises ? { revises: id(revises) } : { new: true });
const DECK = Object.entries(KINDS).flatMap(([kind, { weight }]) => Array(weight).fill(kind));

/** Like no other, as the model needs: it tells texts apart by their words alone. */
export const textFor = (key) => `said${key}end`;

/** Recent things are favoured, so that requests collide. */
export function drawRequest(model, dice, key) {
  const recent = (type, fields) => dice.pick(all(model, type, fields).slice(-3));
  const aids = {
    model,
    dice,
    recent,
    version() {
      const ofDocuments = all(model, "version").filter(({ subject }) => Number.isInteger(subject));
      return dice.pick(ofDocuments.slice(-2));
    },
    revises: (fields) => (dice.oneIn(3) && recent("revision", fields)?.proposal) || null,
    replaces: (type, fields) =>
      all(model, type, fields).flatMap(({ id }) => (dice.oneIn(4) ? [] : id)),
  };
  for (;;) {
    const kind = dice.pick(DECK);
    const { isPersons, draw } = KINDS[kind];
    const actor = dice.pick(isPersons && !dice.oneIn(12) ? PEOPLE : [...PEOPLE, ...AGENTS]);
    const request = { kind, actor, key, text: textFor(key), ...draw(aids) };
    if (!Object.values(request).includes(undefined)) return request;
  }
}
