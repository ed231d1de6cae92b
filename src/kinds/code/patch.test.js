import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { captured, patchedTreeId, workingTreeId } from "../../../test/support/capture.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";

const NAMES = [
  "a",
  "b",
  "my notes",
  'say "hi"',
  "größe",
  "-rf",
  "*",
  ":(top)",
  "a\tb",
  "a\nb",
  "\\",
]
  .concat(["end ", "\uFFFDe9"])
  .map((name) => Buffer.from(name));
// Other systems refuse a name that is not UTF-8.
if (process.platform === "linux") NAMES.push(Buffer.from("caf\xe9", "latin1"));

const poem = (ending, last) =>
  Array.from({ length: 12 }, (_, line) => `line ${line} of a long poem${ending}`).join("") + last;
const content = fc.oneof(
  fc.constantFrom("", "\n", "no newline", "\uFEFFmark\n", "-- a\n++ b\n@@\n", "old\rmac\r"),
  fc.tuple(fc.constantFrom("\n", "\r\n"), fc.constantFrom("", "x", "y \n")).map((a) => poem(...a)),
  fc.constantFrom(Buffer.from("caf\xe9\n", "latin1"), Buffer.from("wide\n", "utf16le")),
  fc.uint8Array({ maxLength: 200 }),
);
const tree = fc.array(
  fc.record({
    names: fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 2 }),
    kind: fc.constantFrom("file", "file", "executable", "link"),
    content,
  }),
  { maxLength: 12, size: "max" },
);

/** Replaces the working tree. An entry whose place is taken is passed over. */
function plant(root, entries) {
  const under = (folder, name) => Buffer.concat([Buffer.from(folder), Buffer.from("/"), name]);
  for (const name of readdirSync(root, "buffer")) {
    if (String(name) !== ".git") rmSync(under(root, name), { recursive: true });
  }
  const taken = new Set();
  for (const { names, kind, content } of entries) {
    const [first, second] = names.map((name) => name.toString("hex"));
    const place = second ? `${first}/${second}` : first;
    if (taken.has(first) || taken.has(place) || (!second && taken.has(`${first}/`))) continue;
    taken.add(place).add(`${first}/`);
    if (second) mkdirSync(under(root, names[0]), { recursive: true });
    const path = names.reduce(under, root);
    if (kind === "link") symlinkSync(`nowhere-${content.length}`, path);
    else writeFileSync(path, content, { mode: kind === "executable" ? 0o755 : 0o644 });
  }
}

function checkOutAndApply(repo, patch) {
  const clone = scratchFolder();
  repo.git("clone", "--quiet", ".", clone);
  execFileSync("git", ["apply"], { cwd: clone, input: patch, stdio: "pipe" });
  return clone;
}

test("the patch, applied to the base, reproduces any captured tree", async () => {
  // Several trees share a repository, since starting git is most of the cost.
  const folders = [".", "second", "third"];
  const reproduces = async (...changes) => {
    const repo = repository();
    const plantAll = (side) => {
      for (const [index, change] of changes.entries()) {
        mkdirSync(join(repo.root, folders[index]), { recursive: true });
        plant(join(repo.root, folders[index]), [...change[side], ...change.kept]);
      }
    };
    plantAll("before");
    repo.git("add", "--all");
    repo.git("commit", "--quiet", "--allow-empty", "--message", "Before");
    plantAll("after");
    repo.write({ "always new": "so that there is a change\n" });

    const { bytes } = await (await captured(repo.root)).patch();
    const clone = checkOutAndApply(repo, bytes);
    expect(workingTreeId(clone)).toBe(workingTreeId(repo.root));
  };
  const change = fc.record({ kept: tree, before: tree, after: tree });
  await fc.assert(fc.asyncProperty(change, change, change, reproduces), {
    seed: 1,
    endOnFailure: true,
    numRuns: 9,
  });
});

test("of two moved files, only the edited one has a hunk", async () => {
  const repo = repository({ "one.txt": "the same\n", "two.txt": poem("\n", "") });
  rmSync(join(repo.root, "one.txt"));
  rmSync(join(repo.root, "two.txt"));
  repo.write({ "new/one.txt": "the same\n", "new/two.txt": poem("\n", "more\n") });
  const change = await captured(repo.root);
  expect(change.files).toMatchObject([
    { oldPath: "one.txt", path: "new/one.txt", additions: 0, deletions: 0 },
    { oldPath: "two.txt", path: "new/two.txt", additions: 1, deletions: 0 },
  ]);
  const sections = String((await change.patch()).bytes).split(/^(?=diff )/m);
  expect(sections.map((section) => section.includes("\n@@"))).toEqual([false, true]);
});

test("the patch needs nothing from the clone", async () => {
  const repo = repository({ "run.sh": "true\n", "logo.png": Buffer.from([0, 1, 2]) });
  const copy = scratchFolder();
  repo.git("clone", "--quiet", ".", copy);
  repo.write({ "logo.png": Buffer.from([0, 3, 4]) });
  chmodSync(join(repo.root, "run.sh"), 0o755);
  const change = await captured(repo.root);
  const expected = workingTreeId(repo.root);
  rmSync(repo.root, { recursive: true });
  expect(patchedTreeId(copy, change.base, (await change.patch()).bytes)).toBe(expected);
});

test("a SHA-256 repository takes its binary patch, and shares the objectId of a SHA-1 one", async () => {
  const objectIds = [];
  for (const format of ["sha1", "sha256"]) {
    const repo = repository();
    rmSync(join(repo.root, ".git"), { recursive: true });
    repo.git("init", `--object-format=${format}`);
    repo.write({ "logo.png": Buffer.from([0, 1]) });
    repo.commit(format);
    repo.write({ "logo.png": Buffer.from([0, 2]) });
    const change = await captured(repo.root);
    const { bytes } = await change.patch();
    expect(patchedTreeId(repo.root, change.base, bytes)).toBe(workingTreeId(repo.root));
    objectIds.push(change.objectId);
  }
  expect(objectIds[0]).toBe(objectIds[1]);
});
