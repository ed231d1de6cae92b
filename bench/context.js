import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { importSource } from "../test/support/source.js";
import { interleave } from "./support/measure.js";

const { act, fact, invokeNamed, keepJson, openStore, persona, record, seed, versionRecorded } =
  await importSource(
    "src/doors/operations/open.ts",
    "src/doors/operations/registry.ts",
    "src/review/versions.ts",
    "src/kinds/records/save.ts",
    "src/store/workspace/action.ts",
    "test/support/context.js",
  );

const SIZES = { small: 1_000, large: 100_000 };
const BATCH = 1_000;
const TYPES = ["project", "deal", "campaign"];
const REQUESTS = {
  "no flags": {},
  "a word in every record": { about: "service" },
  "two common words that never meet": { about: "billing shipping" },
  "a rare word": { about: "item7" },
  "a folder that every fact concerns": { paths: ["src"] },
  "a persona": { persona: "sales" },
};

const summary = (n) =>
  `The ${n % 2 ? "billing" : "shipping"} service handles item${n} within a day.`;

/** Every other pair is a remembered fact that concerns a file. */
function nth(n) {
  return n % 4 < 2
    ? ["record", record(`r${n}`, summary(n), { type: TYPES[n % 3] })]
    : ["memory", fact(`f${n}`, summary(n), { citations: [{ path: `src/${n % 500}.ts` }] })];
}

/** First versions are recorded directly, since filling the store is not what is timed. */
async function filled(cwd, size) {
  mkdirSync(cwd);
  const caller = { workspace: await openStore(cwd, "store"), cwd, actor: "agent:bench" };
  await seed(caller.workspace, "persona", [persona("sales", ["deal"])]);
  for (let start = 0; start < size; start += BATCH) {
    await act({ ...caller, requestId: `fill ${start}` }, async (action) => {
      const versions = Array.from({ length: BATCH }, (_, n) => {
        const [collection, value] = nth(start + n);
        const content = { body: keepJson(action, value), madeFrom: [] };
        const version = { kind: "state", parents: [], evidence: [], content };
        return action.record(versionRecorded, `${collection}:${value.id}`, version);
      });
      return versions[0];
    });
  }
  // An import would have indexed them.
  await invokeNamed("rebuild", caller, {});
  return caller;
}

export default async function ({ folder }) {
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const small = await filled(join(folder, "small"), SIZES.small);
  const large = await filled(join(folder, "large"), SIZES.large);
  const rows = [];
  for (const [name, request] of Object.entries(REQUESTS)) {
    // Another budget each round, so that a package is recorded whenever its text differs.
    const asking = (caller) => async (round) => {
      const told = await invokeNamed("context", caller, { ...request, budget: 3_000 - 30 * round });
      if (told.package.memory_context.entries.length === 0) throw new Error(`${name}: no facts.`);
    };
    const ms = await interleave({ small: asking(small), large: asking(large) }, { rounds: 11 });
    rows.push({
      name: `context at 100,000 records against 1,000: ${name}`,
      ratio: ms.large / ms.small,
      atMost: 3,
      detail: `${ms.large.toFixed(0)} ms; ${ms.small.toFixed(0)} ms`,
    });
  }
  await Promise.all([small.workspace.close(), large.workspace.close()]);
  return rows;
}
