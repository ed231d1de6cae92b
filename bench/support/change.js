import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const FOLDERS = 20;
const LINES = 100;

/** A repository with one commit, and an uncommitted change to each of its `files`. */
export function changedRepository(root, files, { oneLineIn } = {}) {
  const writeAll = (version) => {
    for (let file = 0; file < files; file++) writeVersion(root, file, version, oneLineIn);
  };
  writeAll(0);
  const identity = ["-c", "user.name=Builder", "-c", "user.email=builder@example.com"];
  for (const args of [
    ["init", "--quiet", "--initial-branch=main"],
    ["add", "--all"],
    ["commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message=Start"],
  ]) {
    execFileSync("git", [...identity, ...args], { cwd: root });
  }
  // The sizes change too: with a fresh copy of the index, git would trust equal sizes and times.
  writeAll(10);
  return root;
}

/** Each version rewrites one line in so many. */
export function writeVersion(root, file, version, oneLineIn = 4) {
  const line = (_, n) =>
    `export const value${n} = compute(${file}, ${n % oneLineIn ? 0 : version});\n`;
  const path = join(root, `part-${file % FOLDERS}`, `file-${file}.ts`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, Array.from({ length: LINES }, line).join(""));
}
