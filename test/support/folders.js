import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** The shared test data, when there is any. Tests that need it skip visibly without. */
export const testData = process.env.COUNTERSIGN_TEST_DATA;

export function scratchFolder() {
  return mkdtempSync(join(process.env.TEST_SANDBOX, "folder-"));
}

/** A real git repository, with `files` committed if any are given. */
export function repository(files) {
  const root = scratchFolder();
  const repo = {
    root,
    git: (...args) =>
      execFileSync("git", args, { cwd: root, encoding: "utf8", stdio: "pipe" }).trim(),
    write(contents, folder = root) {
      for (const [path, content] of Object.entries(contents)) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), content);
      }
    },
    commit(message = "Commit") {
      repo.git("add", "--all");
      repo.git("commit", "--quiet", "--message", message);
      return repo.git("rev-parse", "HEAD");
    },
  };
  repo.git("init", "--quiet");
  if (files) {
    repo.write(files);
    repo.commit("Start");
  }
  return repo;
}
