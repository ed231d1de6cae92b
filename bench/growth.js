import { join } from "node:path";
import { importSource } from "../test/support/source.js";
import { copyOf, mixedLedgers } from "./support/ledgers.js";
import { interleave } from "./support/measure.js";
import { openProject } from "./support/project.js";
import { sentence } from "./support/sentence.js";

const { act, invokeNamed, openStore, outputCommitted } = await importSource(
  "src/doors/operations/open.ts",
  "src/doors/operations/registry.ts",
  "src/kinds/records/commit/events.ts",
  "src/store/workspace/action.ts",
);

const ROUNDS = 15;
const WAITING_TRIGGERS = 200;
const COMMENTS = [1_000, 10_000];
const [LINES, COMMENTS_A_REVIEW] = [100, 100];

/** Work whose time must not follow the size of the ledger, or the number of comments. */
export default async function ({ folder }) {
  const ledgers = (await mixedLedgers()).slice(0, 2).map((each) => copyOf(each, folder));
  const commented = (name, reviewsEach) =>
    COMMENTS.map((size) => withComments(join(folder, name + size), size, reviewsEach(size)));
  const discussing = {
    show: ({ person, proposal }) => person("show", { id: proposal }),
    comment: ({ person, proposal, path }, n) =>
      person("comment", { proposal, path, line: 1 + n, message: sentence(n) }),
    reply: ({ person, proposal, threads }, n) =>
      person("comment", { proposal, replyTo: threads[n], message: sentence(n) }),
  };
  return [
    ...(await compare("events", ledgers.map(opened), {
      "state triggers": ({ person }) => person("state.triggers", {}),
      "state review": ({ person }) => person("state.review", { limit: 5 }),
      "show, accepted code": ({ person, reviews }, n) =>
        person("show", { id: reviews[n % reviews.length] }),
      "erase, a file with its quotes": ({ person, reviews }, n) =>
        person("erase", { id: reviews[n], path: "work/change1.js" }),
    })),
    ...(await compare(
      "comments on many proposals",
      commented("spread", () => 1),
      discussing,
    )),
    ...(await compare(
      "comments on one",
      commented("one", (size) => size),
      discussing,
    )),
  ];
}

async function compare(unit, opening, works) {
  const stores = await Promise.all(opening);
  const [few, many] = stores.map(({ size }) => size.toLocaleString("en"));
  const rows = [];
  for (const [name, work] of Object.entries(works)) {
    const turns = stores.map((store) => (n) => work(store, n));
    const ms = await interleave(turns, { rounds: ROUNDS });
    rows.push({
      name: `${name}: ${many} ${unit} against ${few}`,
      ratio: ms[1] / ms[0],
      atMost: 2,
      detail: `${ms[1].toFixed(1)} against ${ms[0].toFixed(1)} ms`,
    });
  }
  for (const { workspace } of stores) await workspace.close();
  return rows;
}

/** As in a store that is in use, its search index is built and few triggers wait. */
async function opened({ root, size }) {
  const workspace = await openStore(root);
  const caller = { workspace, actor: "person:reviewer@example.com", cwd: root };
  const person = (name, input) => invokeNamed(name, caller, input);
  await person("search", { text: "retry" });
  await answerTriggers(caller);
  const { items } = await person("inbox", { all: true, kind: "code" });
  const accepted = items.filter(({ status }) => status === "accepted");
  const reviews = [...accepted, ...items.filter((each) => !accepted.includes(each))];
  return { size, workspace, person, reviews: reviews.map(({ id }) => id) };
}

/** Records what a review with no change would for all but the last triggers, without running any. */
async function answerTriggers(caller) {
  const db = await caller.workspace.db.refresh();
  const sql = "SELECT id FROM events WHERE type = 'source.observed' ORDER BY position";
  const due = db.all(sql).slice(0, -WAITING_TRIGGERS);
  while (due.length > 0) {
    const some = due.splice(0, 5_000);
    await act({ ...caller, requestId: some[0].id }, (action) => {
      const result = action.text('{"status":"no_op"}');
      const record = ({ id }) =>
        action.record(outputCommitted, `commit:${id}`, { result, trigger: id, madeFrom: [] });
      return some.map(record)[0];
    });
  }
}

/** Line comments, of which a fifth are resolved. A proposal gets so many reviews before the next. */
async function withComments(cwd, size, reviewsEach) {
  const project = await openProject(cwd);
  const { person, propose } = project;
  let [made, path, threads] = [];
  for (let review = 0; review < size / COMMENTS_A_REVIEW; review++) {
    const code = Array.from({ length: LINES }, (_, n) => `// ${sentence(review + n)}`).join("\n");
    if (review % reviewsEach === 0) {
      path = `code${review}.js`;
      made = await propose(sentence(review), path, code);
    }
    const comments = Array.from({ length: COMMENTS_A_REVIEW }, (_, n) => ({
      path,
      line: 1 + n,
      message: sentence(review * COMMENTS_A_REVIEW + n),
    }));
    threads = (await person("submit", { revision: made.revisionId, comments })).commentIds;
    for (const comment of threads.splice(0, COMMENTS_A_REVIEW / 5))
      await person("comment.resolve", { comment });
  }
  return { ...project, size, proposal: made.proposalId, path, threads };
}
