import { importSource } from "../test/support/source.js";
import { copyOf, mixedLedgers } from "./support/ledgers.js";
import { interleave, percentile } from "./support/measure.js";
import { cleanRun, cli } from "./support/processes.js";
import { seededProse, wordOfRank } from "./support/prose.js";
import { recordId } from "./support/workday.js";

const { invokeNamed, openStore } = await importSource(
  "src/doors/operations/open.ts",
  "src/doors/operations/registry.ts",
);

const ROUNDS = 200;
const INBOX_PAGE = 100;
const LOG_FILTERS = [{}, { type: "decision" }, { actor: "person" }, { type: "content" }];

/** Each read, its target, and its nth request, which reaches into another part of the ledger. */
const READS = {
  inbox: [2, () => ["inbox"]],
  "show, a code review": [2, ({ reviews, pick }) => ["show", { id: pick(reviews) }]],
  "a log page": [
    2,
    ({ size, below, pick }) => ["log", { ...pick(LOG_FILTERS), before: size - below(size / 2) }],
  ],
  "a state record": [2, ({ records, pick }) => ["state.show", { id: pick(records) }]],
  status: [2, () => ["status"]],
  "search, one or two words": [3, ({ words, below }) => ["search", { text: words(1 + below(2)) }]],
  "search, the start of a common word": [
    undefined,
    ({ below }) => ["search", { text: wordOfRank(13 + below(18)).slice(0, 4) }],
  ],
  context: [3, ({ words, below }) => ["context", { about: words(below(3)) || undefined }]],
};

export default async function ({ folder }) {
  const stores = [];
  for (const ledger of await mixedLedgers()) stores.push(await readied(ledger, folder));
  const rows = [];
  for (const [name, [atMost, request]] of Object.entries(READS)) {
    const reading = (store) => () => store.run(...request(store));
    const ms = await interleave(stores.map(reading), { rounds: ROUNDS, summary: percentile(95) });
    const detail = stores.map(({ size }, at) => `${ms[at].toFixed(1)} ms at ${shown(size)}`);
    const ratio = ms[stores.length - 1] / ms[0];
    rows.push({ name: `p95 of ${name}`, ratio, atMost, detail: detail.join("; ") });
  }
  for (const { workspace } of stores) await workspace.close();
  return [...rows, await wholeProcess(stores.at(-1))];
}

/** A copy whose indexes are built and whose inbox has a full page, as in a store that is in use. */
async function readied(ledger, folder) {
  // In the original, so that a later run finds them built.
  const original = await opened(ledger);
  await original.run("search", { text: "retry" });
  await original.workspace.close();

  const store = await opened(copyOf(ledger, folder));
  const prose = seededProse(1);
  const { waiting } = await store.run("inbox");
  for (let n = waiting; n < INBOX_PAGE; n++) {
    await store.run("state.propose", { id: `state.new-${n}`, set: { summary: prose.words(15) } });
  }
  const reviews = await everyPage(store, "inbox", { all: true, kind: "code" }, "items");
  const known = new Set(await everyPage(store, "state.list", { collection: "record" }, "items"));
  const records = Array.from(known, (_, n) => recordId(n)).filter((id) => known.has(id));
  return { ...store, ...prose, reviews, records };
}

async function opened(ledger) {
  const workspace = await openStore(ledger.root);
  const caller = {
    workspace,
    actor: "agent:builder",
    cwd: ledger.root,
    report: (line) => console.error(line),
  };
  return { ...ledger, workspace, run: (name, input = {}) => invokeNamed(name, caller, input) };
}

async function everyPage({ run }, name, input, field) {
  const ids = [];
  for (let after; after !== null; ) {
    const page = await run(name, { ...input, after });
    ids.push(...page[field].map(({ id }) => id));
    after = page.next;
  }
  return ids;
}

async function wholeProcess({ root, size }) {
  const run = cleanRun(root, process.env.COUNTERSIGN_HOME);
  const inbox = () => run(process.execPath, cli, "inbox", "--json");
  const listed = JSON.parse(inbox()).items.length;
  if (listed !== INBOX_PAGE) throw new Error(`The inbox lists ${listed} of ${INBOX_PAGE}.`);
  const node = () => run(process.execPath, "-e", "0");
  const ms = await interleave({ inbox, node }, { rounds: 31 });
  return {
    name: `inbox --json as a process, ${INBOX_PAGE} items at ${shown(size)}`,
    ratio: ms.inbox / ms.node,
    atMost: 2.5,
    detail: `${ms.inbox.toFixed(0)} ms; node -e 0 ${ms.node.toFixed(0)} ms`,
  };
}

const shown = (count) => count.toLocaleString("en");
