import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { importSource } from "../test/support/source.js";
import { interleave } from "./support/measure.js";
import { cleanRun, cli } from "./support/processes.js";

const { invokeNamed, openStore } = await importSource(
  "src/doors/operations/open.ts",
  "src/doors/operations/registry.ts",
);

const [SHORT, LONG] = [100, 1_000];
const RANGE = 10;
const LINES = 200;

export default async function ({ folder }) {
  const short = await editedRepository(join(folder, "short"), SHORT);
  const long = await editedRepository(join(folder, "long"), LONG);

  async function compare(name, atMost, more, less) {
    const times = await interleave({ more, less }, { rounds: 5 });
    const detail = `${Math.round(times.more)} ms against ${Math.round(times.less)} ms`;
    return { name, ratio: times.more / times.less, atMost, detail };
  }
  const byHistory = (name, command) =>
    compare(
      `${name}, ${LONG.toLocaleString("en")} accepted edits of the file against ${SHORT}`,
      2,
      () => command(long),
      () => command(short),
    );
  const byRange = (branch) =>
    compare(
      `gate on ${RANGE * 10} ${branch} commits against ${RANGE}`,
      10,
      () => long.gate(branch, RANGE * 10),
      () => long.gate(branch, RANGE),
    );
  return [
    await byHistory(`gate on ${RANGE} unreviewed commits`, ({ gate }) => gate("unreviewed", RANGE)),
    await byHistory(`gate on ${RANGE} accepted commits`, ({ gate }) => gate("accepted", RANGE)),
    await byHistory(`gate on ${RANGE} rebased commits`, ({ gate }) => gate("rebased", RANGE)),
    await byHistory("why for a line", ({ why }) => why("file.ts:1")),
    await byHistory("why for a file", ({ why }) => why("file.ts")),
    await byRange("unreviewed"),
    await byRange("accepted"),
  ];
}

/** One file with so many accepted commits, a branch with the last of them rebased, and one with more. */
async function editedRepository(root, edits) {
  mkdirSync(root);
  const identity = ["-c", "user.name=Builder", "-c", "user.email=builder@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: root });
  const lines = Array.from({ length: LINES }, (_, line) => `export const value${line} = 0;\n`);
  function edit(number) {
    const line = (number * 37) % LINES;
    lines[line] = `export const value${line} = ${number + 1};\n`;
    writeFileSync(join(root, "file.ts"), lines.join(""));
  }
  const commit = () =>
    git("commit", "--quiet", "--all", "--no-gpg-sign", "--no-verify", "--message=Edit");

  git("init", "--quiet", "--initial-branch=main");
  writeFileSync(join(root, "file.ts"), lines.join(""));
  git("add", "file.ts");
  commit();
  const store = `${root}-store`;
  const workspace = await openStore(root, store);
  const as = (actor) => ({ workspace, actor, cwd: root });
  for (let number = 0; number < edits; number++) {
    if (number === edits - RANGE) git("switch", "--quiet", "--create", "accepted");
    edit(number);
    const { revisionId } = await invokeNamed("propose", as("agent:builder"), {});
    const decision = { revision: revisionId, value: "accepted" };
    await invokeNamed("decide", as("person:reviewer@example.com"), decision);
    commit();
  }
  await workspace.close();
  git("switch", "--quiet", "--create", "unreviewed");
  for (let number = edits; number < edits + RANGE * 10; number++) {
    edit(number);
    commit();
  }
  git("switch", "--quiet", "--create", "rebased", "main");
  git("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--no-verify", "--message=Move on");
  git("cherry-pick", "--no-gpg-sign", "main..accepted");
  git("switch", "--quiet", "accepted");
  git("gc", "--quiet");

  const run = cleanRun(root, process.env.COUNTERSIGN_HOME ?? `${root}-home`);
  function ask(...args) {
    try {
      return JSON.parse(run(process.execPath, cli, "--json", "--store", store, ...args));
    } catch (error) {
      return JSON.parse(error.stdout);
    }
  }
  return {
    gate(branch, count) {
      const { commits } = ask("gate", `${branch}~${count}..${branch}`);
      const right = commits.filter(({ covered }) => covered === (branch !== "unreviewed"));
      if (right.length !== count) throw new Error(`gate misjudged some ${branch} commits.`);
    },
    why(place) {
      if (ask("why", place).proposals.length === 0) throw new Error(`why cannot tell ${place}.`);
    },
  };
}
