/**
 * The rules as the manual gives them, with no storage and no code from the product. The model is a
 * list of events, and everything else is worked out from it. An event's id is its place in the list.
 */

export const REMOVED = "[content removed]";

export const emptyModel = () => ({ events: [], answered: {}, erased: [] });

/** The model after a request, and the reply: `{id}` of an event, `{refused}` with a code, or both. */
export function after(before, request) {
  const { kind, actor, key } = request;
  const [input, repeat] = [JSON.stringify(request), before.answered[`${actor} ${key}`]];
  const refuse = (refused) => ({ model: before, reply: { refused } });
  if (PERSONS_ONLY.includes(kind) && !actor.startsWith("person:")) return refuse("PERSON_REQUIRED");
  if (repeat?.input === input) return { model: before, reply: repeat.reply };
  if (repeat) return refuse("KEY_CONFLICT");

  const model = { ...before, events: [...before.events] };
  const record = (type, fields) => {
    const id = model.events.length + 1;
    model.events.push({ ...fields, id, type, actor });
    return id;
  };
  const outcome = RULES[kind](model, request, record);
  if (typeof outcome === "string") return refuse(outcome);
  const reply = typeof outcome === "number" ? { id: outcome } : outcome;
  // Only what was recorded can be found again by its key. A source event has its own identity.
  if (model.events.length > before.events.length && kind !== "ingest") {
    model.answered = { ...model.answered, [`${actor} ${key}`]: { input, reply } };
  }
  return { model, reply };
}

const PERSONS_ONLY = ["decide", "answer", "save", "erase"];

/** Each gives the id that it answers with, or the code of its refusal. */
const RULES = {
  newDocument: (model, { text }, record) =>
    record("version", { subject: model.events.length + 1, parents: [], text }),

  save(model, { base, joins, text }, record) {
    const { subject } = eventOf(model, base);
    const parents = [...new Set([base, ...joins])];
    const isLate = !parents.every((id) => isHead(model, id));
    const id = record("version", { subject, parents, text });
    return isLate ? { refused: "STALE_BASE" } : id;
  },

  proposeDocument(model, { actor, base, revises, text }, record) {
    if (!isHead(model, base)) return "STALE_BASE";
    if (revises && !mayChange(model, revises, actor)) return "PERSON_REQUIRED";
    const { subject } = eventOf(model, base);
    return revise(model, record, revises, { kind: "document", subject, parents: [base], text });
  },

  proposeState(model, { actor, subject, revises, text }, record) {
    if (revises && !mayChange(model, revises, actor)) return "PERSON_REQUIRED";
    const parents = headsOf(model, subject).map(({ id }) => id);
    return revise(model, record, revises, { kind: "state", subject, parents, text });
  },

  proposeCode(model, { actor, revises, text }, record) {
    if (revises && !mayChange(model, revises, actor)) return "PERSON_REQUIRED";
    return revise(model, record, revises, { kind: "code", text });
  },

  comment: (model, { revision, text }, record) =>
    record("comment", { proposal: eventOf(model, revision).proposal, text }),

  resolve: (_, { comment, resolved }, record) => record("resolution", { comment, resolved }),

  ask: (model, { revision, advisory, text }, record) =>
    record("question", { proposal: eventOf(model, revision).proposal, advisory, text }),

  answer: (_, { question, replaces, text }, record) =>
    record("answer", { question, replaces, text }),

  withdraw(model, { proposal, actor }, record) {
    const revisions = all(model, "revision", { proposal });
    const status = statusOf(model, revisions.at(-1).id);
    if (status === "withdrawn") return {};
    if (isFinal(status)) return "ALREADY_DECIDED";
    if (!mayChange(model, proposal, actor)) return "PERSON_REQUIRED";
    record("withdrawal", { revision: revisions.at(-1).id });
    return {};
  },

  decide(model, { actor, revision, value, replaces, text }, record) {
    const { proposal, kind } = eventOf(model, revision);
    const was = statusOf(model, revision);
    if (all(model, "revision", { proposal }).at(-1).id !== revision) return "STALE_REVISION";
    if (was === "withdrawn") return "WITHDRAWN";
    const agreeing = standing(all(model, "decision", { revision, value }), model).find((earlier) =>
      replaces.every((id) => earlier.replaces.includes(id)),
    );
    if (agreeing && accepts(was) && kind !== "code") return agreeing.id;
    if (accepts(value) && openQuestions(model, proposal).some(({ advisory }) => !advisory)) {
      return "OPEN_QUESTION";
    }
    const own = standing(all(model, "decision", { revision, actor }), model).map(({ id }) => id);
    const replaced = [...replaces, ...own];
    const id = record("decision", { proposal, revision, value, replaces: replaced, text });
    return (kind !== "code" && followDecision(model, revision, record)) || id;
  },

  ingest(model, { number, delivery }, record) {
    const isDuplicate = all(model, "source", { number }).length > 0;
    const [same] = all(model, "source", { number, delivery });
    return { id: same?.id ?? record("source", { number, delivery }), created: !isDuplicate };
  },

  erase(model, { text }, record) {
    const isThere = model.events.some((event) => event.text === text);
    if (!isThere || model.erased.includes(text)) return "NOT_FOUND";
    model.erased = [...model.erased, text];
    return record("erasure", {});
  },
};

function mayChange(model, proposal, actor) {
  return !actor.startsWith("agent:") || all(model, "revision", { proposal, actor }).length > 0;
}

function revise(model, record, revises, change) {
  return record("revision", { ...change, proposal: revises ?? model.events.length + 1 });
}

/** An acceptance appends its version once; overturning it appends one that goes back. */
function followDecision(model, revision, record) {
  const { subject, parents, text } = eventOf(model, revision);
  const status = statusOf(model, revision);
  const versions = all(model, "version", { revision });
  const applied = versions.length % 2 === 1 ? versions.at(-1) : undefined;
  if (status === "ambiguous" || accepts(status) === Boolean(applied)) return undefined;

  const onto = applied ? [applied.id] : parents;
  const isTaken = onto.length === 0 && headsOf(model, subject).length > 0;
  if (isTaken || !onto.every((id) => isHead(model, id))) return "STALE_BASE";
  const earlierText = eventOf(model, parents[0])?.text;
  record("version", { subject, parents: onto, revision, text: applied ? earlierText : text });
  return undefined;
}

const eventOf = (model, id) => model.events[id - 1];

export function all({ events }, type, fields = {}) {
  const wanted = Object.entries({ type, ...fields });
  return events.filter((event) => wanted.every(([field, value]) => event[field] === value));
}

export const standing = (some, { events }) =>
  some.filter(({ id }) => !events.some(({ replaces }) => replaces?.includes(id)));

export const headsOf = (model, subject) =>
  all(model, "version", { subject }).filter(({ id }) => isHead(model, id));

const isHead = (model, id) => !all(model, "version").some(({ parents }) => parents.includes(id));
const accepts = (status) => status.startsWith("accepted");
const isFinal = (status) => accepts(status) || status === "rejected";

export const openQuestions = (model, proposal) =>
  all(model, "question", { proposal }).filter(
    ({ id }) => standing(all(model, "answer", { question: id }), model).length !== 1,
  );

export function statusOf(model, revision) {
  const decisions = standing(all(model, "decision", { revision }), model);
  const [status = "open", rival] = new Set(decisions.map(({ value }) => value));
  if (rival) return "ambiguous";
  const isWithdrawn = all(model, "withdrawal", { revision }).length > 0;
  return isWithdrawn && !isFinal(status) ? "withdrawn" : status;
}
