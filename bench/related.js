// What `related` adds to `propose` in a store of many facts. COUNTERSIGN_BENCH_FACTS sets how many.
import { join } from "node:path";
import { interleave } from "./support/measure.js";
import { openProject } from "./support/project.js";

const FACTS = Number(process.env.COUNTERSIGN_BENCH_FACTS ?? 100_000);
const BATCH = 1_000;
const [VOCABULARY, FILES] = [20_000, 2_000];

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
/** As in real text, a few words are in most entries, and most words are in few. */
const word = () =>
  `w${Math.floor(VOCABULARY ** random())
    .toString(26)
    .replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}`;
const words = (count) => Array.from({ length: count }, word).join(" ");
const code = (lines) => Array.from({ length: lines }, () => `${word()}(${words(3)});`).join("\n");
const pathOf = (n) => `src/part${n % 20}/file${n % FILES}.ts`;

const nth = (n) => {
  const text = `${words(14)} ${n}`;
  return {
    id: `fact.${n}`,
    memory_key: String(n),
    summary: text,
    content: text,
    citations: [{ path: pathOf(n) }],
    agent_ref: "agent:bench",
    layer: "active",
    memory_type: "lesson",
    confidence: 1,
    evidence_refs: [],
    promotion_status: "promoted",
    created_at: "2026-03-02T09:00:00Z",
  };
};

export default async function ({ folder }) {
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const [none, many] = [
    await openProject(join(folder, "none")),
    await openProject(join(folder, "many")),
  ];
  for (let first = 0; first < FACTS; first += BATCH) {
    const items = Array.from({ length: BATCH }, (_, n) => ({
      collection: "memory",
      value: nth(first + n),
    }));
    await many.person("state.import", { items });
  }
  const proposing = (project) => async (round) => {
    const { related } = await project.propose(words(6), pathOf(round), code(20));
    if (project === many && related.length !== 5) throw new Error("The facts were not found.");
  };
  await proposing(none)(100);
  const start = performance.now();
  await proposing(many)(100);
  const first = performance.now() - start;
  const ms = await interleave({ none: proposing(none), many: proposing(many) }, { rounds: 21 });
  await Promise.all([none.workspace.close(), many.workspace.close()]);
  const count = FACTS.toLocaleString("en");
  return [
    {
      name: `propose with ${count} facts against none`,
      ratio: ms.many / ms.none,
      atMost: 1.2,
      detail: `${ms.many.toFixed(0)} ms; ${ms.none.toFixed(0)} ms`,
    },
    {
      name: `the first propose after importing ${count} facts against a later one`,
      ratio: first / ms.many,
      atMost: 5,
      detail: `${first.toFixed(0)} ms; ${ms.many.toFixed(0)} ms`,
    },
  ];
}
