import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { captured, patchedTreeId, workingTreeId } from "../../../test/support/capture.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { limits } from "../../base/limits.ts";

afterEach(() => vi.unstubAllEnvs());

const refusal = (code) => ({ code, hint: expect.any(String) });

/** Every file and folder, with its time and bytes. */
function fingerprint(root) {
  return fs.readdirSync(root, { recursive: true }).map((name) => {
    const stats = fs.lstatSync(join(root, name));
    return [name, stats.mtimeMs, stats.isFile() && fs.readFileSync(join(root, name), "hex")];
  });
}

describe("what is captured", () => {
  test("edits, deletions and untracked files, without ignored ones", async () => {
    const repo = repository({ "kept.txt": "one\n", "gone.txt": "bye\n", ".gitignore": "*.log\n" });
    repo.write({ "kept.txt": "one\ntwo\n", "sub/new.bin": "\0", empty: "", "noise.log": "x" });
    fs.rmSync(join(repo.root, "gone.txt"));
    const change = await captured(join(repo.root, "sub"));
    expect(change.files).toMatchObject([
      { path: "empty", before: null, binary: false, after: { size: 0 } },
      { path: "gone.txt", status: "deleted", after: null, deletions: 1 },
      { path: "kept.txt", additions: 1, deletions: 0 },
      { path: "sub/new.bin", status: "added", binary: true },
    ]);
    const { before, after } = change.files[2];
    expect([change.text(before), change.text(after)]).toEqual(["one\n", "one\ntwo\n"]);
  });

  test("hundreds of files are converted as a few are, and leave the repository as it was", async () => {
    const repo = repository({ ".gitattributes": "*.txt text\n" });
    const many = Array.from({ length: 150 }, (_, n) => [
      `${n}.${n % 2 ? "txt" : "raw"}`,
      `${n}\r\n`,
    ]);
    repo.write({ ...Object.fromEntries(many), empty: "" });
    const untouched = fingerprint(repo.root);
    const change = await captured(repo.root);
    expect(
      Object.fromEntries(change.files.map(({ path, after }) => [path, change.text(after)])),
    ).toEqual({
      ...Object.fromEntries(many.map(([path, text], n) => [path, n % 2 ? `${n}\n` : text])),
      empty: "",
    });
    expect(fingerprint(repo.root)).toEqual(untouched);
  });

  test("with no commit yet, files are additions to an empty base", async () => {
    const repo = repository();
    repo.write({ staged: "a\n", untracked: "b\n" });
    expect((await captured(repo.root)).paths).toEqual(["staged", "untracked"]);
    repo.git("add", "staged");
    const change = await captured(repo.root);
    expect(change).toMatchObject({ base: null, files: [{ before: null }, { before: null }] });
  });

  test("staged means the index, without files that are only announced", async () => {
    const repo = repository({ a: "1\n" });
    repo.write({ a: "2\n", later: "x\n" });
    repo.git("add", "a");
    repo.git("add", "--intent-to-add", "later");
    repo.write({ a: "3\n" });
    const change = await captured(repo.root, { staged: true });
    expect(change.paths).toEqual(["a"]);
    expect(change.text(change.files[0].after)).toBe("2\n");
    expect((await captured(repo.root)).paths).toEqual(["a", "later"]);
  });

  test("paths are literal, even when they look like globs, magic or options", async () => {
    const repo = repository({ start: "" });
    repo.write({ "*": "1", ":!a": "2", "--all": "3", "[a]": "4", a: "5", "dir/b": "6" });
    const change = await captured(repo.root, { paths: ["*", ":!a", "--all", "[a]", "dir"] });
    expect(change.paths).toEqual(["*", "--all", ":!a", "[a]", "dir/b"]);
  });

  test.runIf(process.platform === "linux")("names that are not UTF-8 stay distinct", async () => {
    const repo = repository();
    for (const name of ["caf\xe8", "caf\xe9"]) {
      fs.writeFileSync(Buffer.from(join(repo.root, name), "latin1"), name);
    }
    expect((await captured(repo.root)).paths).toEqual(["caf\uFFFDe8", "caf\uFFFDe9"]);
  });

  test("a linked worktree is captured, whatever a hook's variables point at", async () => {
    const repo = repository({ a: "1\n" });
    const linked = join(scratchFolder(), "linked");
    repo.git("worktree", "add", linked);
    repo.write({ main: "x" });
    fs.writeFileSync(join(linked, "a"), "2\n");
    vi.stubEnv("GIT_DIR", join(repo.root, ".git"));
    vi.stubEnv("GIT_WORK_TREE", repo.root);
    vi.stubEnv("GIT_INDEX_FILE", ".git/index");
    vi.stubEnv("GIT_GLOB_PATHSPECS", "1");
    expect((await captured(linked, { paths: ["."] })).paths).toEqual(["a"]);
  });

  test("a submodule that moves is one entry, even when git is told to ignore it", async () => {
    const library = repository({ a: "1\n" });
    const repo = repository({ start: "" });
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib");
    repo.git("config", "--file", ".gitmodules", "submodule.lib.ignore", "all");
    repo.commit();
    repo.git("config", "diff.ignoreSubmodules", "all");
    repo.git("-C", "lib", "commit", "--allow-empty", "--message", "Next");
    const change = await captured(repo.root);
    expect(change.files).toMatchObject([
      {
        path: "lib",
        before: { hash: library.git("rev-parse", "HEAD"), content: null },
        after: { hash: repo.git("-C", "lib", "rev-parse", "HEAD"), content: null },
      },
    ]);
    const { bytes } = await change.patch();
    expect(patchedTreeId(repo.root, change.base, bytes)).toBe(workingTreeId(repo.root));
  });

  test("a nested repository counts once it has a commit", async () => {
    const repo = repository({ start: "", nested: "once a file\n" });
    fs.rmSync(join(repo.root, "nested"));
    repo.write({ "nested/inner": "x" });
    repo.git("init", "nested");
    expect((await captured(repo.root)).files).toMatchObject([{ path: "nested", after: null }]);
    repo.git("-C", "nested", "commit", "--allow-empty", "--message", "First");
    expect((await captured(repo.root)).files).toMatchObject([{ after: { mode: "160000" } }]);
  });

  test("a file over the limit is listed by size and hash, and left out of the patch", async () => {
    const repo = repository({ a: "1\n" });
    const huge = Buffer.alloc(limits.capturedFileBytes + 1, "huge\n");
    const hash = createHash("sha256").update(huge).digest("hex");
    repo.write({ a: "2\n", huge });
    for (const staged of [false, true]) {
      if (staged) repo.git("add", "--all");
      const stored = new Map();
      const change = await captured(repo.root, { staged }, stored);
      expect(change.files[1].after).toMatchObject({ size: huge.length, hash, content: null });
      expect([...stored.values()].map(String)).toEqual(["1\n", "2\n"]);
      const { bytes, omitted } = await change.patch();
      expect(omitted).toEqual(["huge"]);
      expect(String(bytes)).toMatch(/-1\n\+2\n$/);
    }
  });
});

describe("the user's git settings", () => {
  test("change neither the files nor the patch", async () => {
    const names = ["my notes.txt", 'say "hi".txt', "größe.md", "x.txt", "a/x.txt"];
    const files = (text) => Object.fromEntries(names.map((name) => [name, text]));
    const repo = repository({ ...files("1\n2\n3\n"), old: "a\nb\nc\nd\n" });
    repo.git("mv", "old", "new");
    repo.write({ ...files("1\n2\n4\n"), new: "a\nb\nc\nd\ne\n" });
    const outcome = async () => {
      const { files, objectId, patch } = await captured(repo.root);
      return { files, objectId, patch: String((await patch()).bytes) };
    };
    const plain = await outcome();
    expect(plain.files.map(({ path }) => path)).toEqual([...names, "new"].sort());

    const settings = `[core]\nquotepath=false\nabbrev=4\nbigFileThreshold=1\n[color]\nui=always
      [diff]\nnoprefix=true\nmnemonicPrefix=true\nrenames=false\nrenameLimit=1\ncontext=0
      external=false\nrelative=true\norderFile=missing\n[status]\nshowUntrackedFiles=no\n`;
    const global = join(scratchFolder(), "config");
    fs.writeFileSync(global, settings);
    vi.stubEnv("GIT_CONFIG_GLOBAL", global);
    vi.stubEnv("GIT_DIFF_OPTS", "--unified=0");
    repo.write({ ".git/info/attributes": "* -diff\n" });
    expect(await outcome()).toEqual(plain);
  });

  test("line endings and filters give what git would commit", async () => {
    const repo = repository({ "lf.txt": "a\n", "crlf.txt": "a\r\n" });
    repo.git("config", "core.autocrlf", "true");
    repo.git("config", "core.safecrlf", "true");
    repo.git("config", "filter.shout.clean", "tr a-z A-Z");
    repo.write({ ".git/info/attributes": "*.up filter=shout\n", "x.up": "quiet\n" });
    repo.write({ "lf.txt": "a\r\nb\r\n", "crlf.txt": "a\r\nb\r\n" });
    const { files, text } = await captured(repo.root);
    expect(files.map(({ after }) => text(after))).toEqual(["a\r\nb\r\n", "a\nb\n", "QUIET\n"]);
  });

  test("files outside a sparse checkout are not deletions", async () => {
    const repo = repository({ "in/a": "1\n", "out/b": "1\n" });
    repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "in");
    repo.write({ "in/a": "2\n", "elsewhere/c": "3\n" });
    expect((await captured(repo.root)).paths).toEqual(["elsewhere/c", "in/a"]);
  });

  test("an edit is seen though its size and time are as the index has them", async () => {
    const repo = repository({ a: "1\n" });
    repo.git("config", "core.checkStat", "minimal");
    repo.git("config", "core.trustCtime", "false");
    const backdate = (name) => fs.utimesSync(join(repo.root, name), 1e9, 1e9);
    backdate("a");
    repo.git("add", "a");
    repo.write({ a: "2\n" });
    backdate("a");
    backdate(".git/index");
    expect((await captured(repo.root)).paths).toEqual(["a"]);
  });

  test("a partial clone fetches the old versions that it lacks", async () => {
    const origin = repository({ a: "1\n" });
    origin.write({ a: "2\n" });
    origin.commit();
    origin.git("config", "uploadpack.allowFilter", "true");
    const clone = scratchFolder();
    origin.git("clone", "--filter=blob:none", `file://${origin.root}`, clone);
    fs.writeFileSync(join(clone, "a"), "3\n");
    const { files, text } = await captured(clone, { base: "HEAD~" });
    expect([text(files[0].before), text(files[0].after)]).toEqual(["1\n", "3\n"]);
  });
});

describe("the user's repository", () => {
  test("keeps every byte and time, and none of its hooks run", async () => {
    const repo = repository({ packed: "in a pack\n", a: "1\n" });
    repo.git("gc", "--quiet");
    repo.write({ loose: "loose\n" });
    repo.commit();
    repo.write({ a: "2\n", "copy of packed": "in a pack\n", "copy of loose": "loose\n" });
    repo.git("config", "core.splitIndex", "true");
    repo.git("config", "core.fsmonitor", ".git/hooks/post-index-change");
    repo.write({ ".git/hooks/post-index-change": "#!/bin/sh\ntouch ran\n" });
    fs.chmodSync(join(repo.root, ".git/hooks/post-index-change"), 0o755);
    const before = fingerprint(repo.root);
    expect((await captured(repo.root)).files).toHaveLength(3);
    expect(fingerprint(repo.root)).toEqual(before);
  });

  test("may have a split index, which gains no file", async () => {
    const repo = repository({ a: "1\n" });
    repo.git("config", "core.splitIndex", "true");
    repo.git("config", "splitIndex.maxPercentChange", "0");
    repo.git("update-index", "--split-index");
    repo.write({ a: "2\n", b: "3\n" });
    const listing = () => fs.readdirSync(join(repo.root, ".git"));
    const before = listing();
    expect((await captured(repo.root)).paths).toEqual(["a", "b"]);
    expect(listing()).toEqual(before);
  });
});

describe("refusals", () => {
  test("each cause has its own code", async () => {
    const repo = repository({ a: "1\n" });
    const refuses = (code, selection, folder = repo.root) =>
      expect(captured(folder, selection)).rejects.toMatchObject(refusal(code));
    await refuses("NOT_A_REPOSITORY", {}, scratchFolder());
    await refuses("NOT_A_REPOSITORY", {}, join(repo.root, ".git"));
    await refuses("NOTHING_TO_PROPOSE", {});
    await refuses("NOTHING_TO_PROPOSE", {}, repository().root);
    await refuses("NOTHING_TO_PROPOSE", { staged: true });
    await refuses("NOTHING_TO_PROPOSE", { range: "HEAD..HEAD" });
    await refuses("UNKNOWN_REF", { base: "--all" });
    await refuses("UNKNOWN_REF", { range: "main..nowhere" });
    await refuses("INVALID_INPUT", { range: "main" });
    await refuses("NOT_FOUND", { paths: ["typo"] });

    repo.git("switch", "--create", "other");
    repo.write({ a: "2\n" });
    repo.commit();
    repo.git("switch", "main");
    repo.write({ a: "3\n" });
    repo.commit();
    expect(() => repo.git("merge", "other")).toThrow();
    await refuses("MERGE_CONFLICT", {});
    await refuses("MERGE_CONFLICT", { staged: true });
    vi.stubEnv("TMPDIR", join(repo.root, "missing"));
    await refuses("NO_TEMPORARY_FOLDER", {});
  });

  test("a file that never reads the same twice is named", async () => {
    const repo = repository({ start: "" });
    repo.git("config", "filter.restless.clean", "echo $$");
    repo.write({ ".git/info/attributes": "busy filter=restless\n", busy: "x" });
    await expect(captured(repo.root)).rejects.toMatchObject({
      code: "FILES_CHANGED",
      message: expect.stringMatching(/^busy /),
    });
  });

  test("too many files are refused before any is stored", async () => {
    const repo = repository({ a: "1\n" });
    const oid = repo.git("rev-parse", "HEAD:a");
    const entries = Array.from({ length: limits.filesInRevision + 1 }, (_, n) => `f${n}`);
    const input = entries.map((name) => `100644 ${oid}\t${name}\n`).join("");
    execFileSync("git", ["update-index", "--index-info"], { cwd: repo.root, input });
    const stored = new Map();
    await expect(captured(repo.root, { staged: true }, stored)).rejects.toMatchObject(
      refusal("LIMIT_EXCEEDED"),
    );
    expect(stored.size).toBe(0);
  });
});
