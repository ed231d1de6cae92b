import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { importSource } from "../test/support/source.js";
import { changedRepository } from "./support/change.js";
import { interleave } from "./support/measure.js";

const { invokeNamed, openStore } = await importSource(
  "src/doors/operations/open.ts",
  "src/doors/operations/registry.ts",
);

const FILES = 1_000;

function requireAll(files) {
  if (files.length !== FILES) throw new Error(`Only ${files.length} files were seen to change.`);
}

export default async function ({ folder }) {
  const root = changedRepository(join(folder, "repository"), FILES);
  const git = (args, env) =>
    execFileSync("git", args, { cwd: root, env: { ...process.env, ...env }, maxBuffer: Infinity });

  // Every round starts with an empty store or object folder, so neither finds its work done.
  const times = await interleave({
    git(round) {
      const env = {
        GIT_INDEX_FILE: join(folder, `index-${round}`),
        GIT_OBJECT_DIRECTORY: join(folder, `objects-${round}`),
        GIT_ALTERNATE_OBJECT_DIRECTORIES: join(root, ".git", "objects"),
      };
      mkdirSync(env.GIT_OBJECT_DIRECTORY);
      copyFileSync(join(root, ".git", "index"), env.GIT_INDEX_FILE);
      git(["add", "--all"], env);
      const patch = git(["diff", "--cached", "--find-renames", "--binary"], env);
      requireAll(String(patch).match(/^diff /gm) ?? []);
    },
    async propose(round) {
      const workspace = await openStore(root, join(folder, `store-${round}`));
      const caller = { workspace, actor: "agent:builder", cwd: root };
      const { files } = await invokeNamed("propose", caller, {});
      await workspace.close();
      requireAll(files);
    },
  });
  return [
    {
      name: `propose ${FILES.toLocaleString("en")} changed files`,
      ratio: times.propose / times.git,
      atMost: 4,
      detail: `${Math.round(times.propose)} ms; git add and diff ${Math.round(times.git)} ms`,
    },
  ];
}
