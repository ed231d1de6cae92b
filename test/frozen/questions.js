const ALL = { limit: 1_000 };

/**
 * What a frozen store is asked, as `[operation, input, pick]`. Where a later version is free to
 * word or rank an answer better, `pick` keeps only what it says of the stored facts.
 */
export async function questionsFor(run) {
  const idsFrom = async (name, input, list) =>
    (await run(name, { ...ALL, ...input }))[list].map(({ id }) => id);
  const subjectsOf = async (type) =>
    (await run("log", { ...ALL, type })).events.map(({ subject }) => subject);
  const each = (ids, ...asks) => ids.flatMap((id) => asks.map((ask) => ask(id)));

  return [
    ["status", {}, only("eventCount", "eventSetHash", "proposalCount", "waiting", "quarantined")],
    ["inbox", {}],
    ["inbox", { all: true }],
    ...each(await idsFrom("log", {}, "events"), (id) => ["event", { id }, withoutWording]),
    ...each(
      await idsFrom("inbox", { all: true }, "items"),
      (id) => ["proposal", { id }],
      (proposal) => ["diff", { proposal }],
    ),
    ...each(await idsFrom("doc.list", {}, "documents"), (document) => ["doc.show", { document }]),
    ...each(
      await idsFrom("state.list", {}, "items"),
      (id) => ["state.show", { id }],
      (id) => ["state.history", { id }],
    ),
    ...each(await subjectsOf("context.given"), (id) => ["context.show", { id }]),
    ...each(await subjectsOf("run.started"), (id) => ["run.show", { run: id }]),
    ...each(["retry", "数据库", "Monday"], (text) => [
      "search",
      { text },
      ({ results }) => ({ results: results.map(only("id")) }),
    ]),
    [
      "why",
      { path: "pay.js", line: 2 },
      ({ proposals }) => ({ proposals: proposals.map(only("id")) }),
    ],
    [
      "source.list",
      {},
      ({ sources }) => ({ sources: sources.map(only("name", "module", "place")) }),
    ],
    ...each(
      [
        "fact.list",
        "state.triggers",
        "instance.show",
        "key.list",
        "token.list",
        "remote.list",
        "runner.list",
      ],
      (name) => [name, {}],
    ),
  ];
}

const only =
  (...fields) =>
  (whole) =>
    Object.fromEntries(fields.map((field) => [field, whole[field]]));

function withoutWording({ headline: _, arrival: __, content, links, ...event }) {
  return {
    ...event,
    content: content.map(only("ref", "state", "size")),
    links: links.map(only("id", "field")),
  };
}
