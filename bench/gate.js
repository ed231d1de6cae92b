import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { importSource } from "../test/support/source.js";
import { interleave } from "./support/measure.js";
import { cleanRun, cli } from "./support/processes.js";

const { act, blobId, invokeNamed, objectIdOf, openStore, recordRevision, sha256, storeFileList } =
  await importSource(
    "src/base/hash.ts",
    "src/doors/operations/open.ts",
    "src/doors/operations/registry.ts",
    "src/kinds/code/carry.ts",
    "src/kinds/code/file-list.ts",
    "src/review/propose.ts",
    "src/store/workspace/action.ts",
  );

const [SHORT, LONG] = [100, 1_000];
const RANGE = 10;
const LINES = 200;
const COUNTS = { binary: false, generated: false, additions: 1, deletions: 1 };

export default async function ({ folder }) {
  const short = await editedRepository(join(folder, "short"), SHORT);
  const long = await editedRepository(join(folder, "long"), LONG);

  async function compare(name, atMost, more, less) {
    const times = await interleave({ more, less }, { rounds: 3 });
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
    await byHistory("why for a line", ({ why }) => why("file.ts:38")),
    await byHistory("why for a file", ({ why }) => why("file.ts")),
    await byRange("unreviewed"),
    await byRange("accepted"),
  ];
}

/** The file after so many edits, each of which rewrites one line. */
function versionAfter(edits) {
  const values = Array.from({ length: LINES }, () => 0);
  for (let edit = 1; edit <= edits; edit++) values[(edit * 37) % LINES] = edit;
  return values.map((value, line) => `export const value${line} = ${value};\n`).join("");
}

/**
 * `accepted` has so many edits, the last few ahead of `main`. `rebased` has those few on a newer
 * base, and `unreviewed` goes on from `accepted`. Returns the commits of `accepted`, oldest first.
 */
function importHistory(root, edits) {
  const git = (args, input) => execFileSync("git", args, { cwd: root, input, encoding: "utf8" });
  const commits = (branch, parent, first, last) =>
    Array.from({ length: last - first + 1 }, (_, index) => [
      `commit refs/heads/${branch}`,
      "committer Builder <builder@example.com> 1700000000 +0000",
      "data 0",
      ...(index === 0 && parent ? [`from refs/heads/${parent}`] : []),
      "M 100644 inline file.ts",
      `data <<END\n${versionAfter(first + index)}END\n`,
    ]).flat();
  const fork = edits - RANGE;
  const stream = [
    ...commits("main", null, 0, fork),
    ...commits("accepted", "main", fork + 1, edits),
    ...commits("rebased", "main", fork, edits),
    ...commits("unreviewed", "accepted", edits + 1, edits + RANGE * 10),
  ];
  git(["init", "--quiet", "--initial-branch=main"]);
  git(["fast-import", "--quiet"], stream.join("\n"));
  git(["switch", "--quiet", "--force", "accepted"]);
  git(["gc", "--quiet"]);
  return git(["rev-list", "--reverse", "accepted"]).trim().split("\n");
}

/** Records what `propose` would for one edit, without asking git, and accepts it. */
async function acceptEdit(caller, commits, edit) {
  const fork = commits.length - 1 - RANGE;
  const call = { ...caller, actor: "agent:builder", requestId: `edit ${edit}` };
  const { id } = await act(call, async (action) => {
    const side = async (edits) => {
      const bytes = Buffer.from(versionAfter(edits));
      const [oid, content] = [blobId(bytes, { oid: commits[0] }), await action.bytes(bytes)];
      return { mode: "100644", oid, size: bytes.length, hash: sha256(bytes), content };
    };
    const sides = { before: await side(edit - 1), after: await side(edit) };
    const files = [{ path: "file.ts", oldPath: null, status: "modified", ...COUNTS, ...sides }];
    const change = {
      files: storeFileList(files, action.tree),
      baseCommit: commits[edit - 1],
      headCommit: commits[edit - 1],
      forkCommit: edit - 1 > fork ? commits[fork] : undefined,
    };
    const objectId = objectIdOf(files);
    return recordRevision(action, { kind: "code", fallbackTitle: "Edit", objectId, change });
  });
  const person = { ...caller, actor: "person:reviewer@example.com" };
  await invokeNamed("decide", person, { revision: id, value: "accepted" });
}

export async function withAcceptedEdits(root, edits, store) {
  mkdirSync(root);
  const commits = importHistory(root, edits);
  const workspace = await openStore(root, store);
  for (let edit = 1; edit <= edits; edit++)
    await acceptEdit({ workspace, cwd: root }, commits, edit);
  await workspace.close();
}

async function editedRepository(root, edits) {
  const store = `${root}-store`;
  await withAcceptedEdits(root, edits, store);
  const run = cleanRun(root, `${root}-home`);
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
