import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test, vi } from "vitest";
import * as git from "../../src/base/git.ts";
import { blobSizes, storeBlobs } from "../../src/kinds/code/blobs.ts";
import { fromNulSeparated, toNulSeparated } from "../../src/kinds/code/paths.ts";
import { parseRawDiff, RAW_DIFF } from "../../src/kinds/code/raw-diff.ts";
import { sealBytes } from "../../src/store/ledger/content.ts";
import { repository } from "../support/folders.js";
import { fuzz, inPieces } from "./mutate.js";

const repo = repository({ "a.txt": "one\n", "moved.txt": "same\n", "gone.txt": "old\n" });
for (const path of ["moved.txt", "gone.txt"]) rmSync(join(repo.root, path));
repo.write({ "a.txt": "two\n", "größe b.txt": "same\n", "new.bin": "\0\u0001" });
repo.commit();
const output = (args, input) => execFileSync("git", args, { cwd: repo.root, input });
const rawDiff = output(["diff", ...RAW_DIFF, "--numstat", "-M", "HEAD~", "HEAD"]);
const entries = parseRawDiff(rawDiff).flatMap(({ after }) => after ?? []);
const oids = entries.map(({ oid }) => `${oid}\n`).join("");
const where = { cwd: repo.root, args: [] };

test("a raw diff gives whole changes, or is refused", async () => {
  const codes = await fuzz([rawDiff], (bytes) => {
    for (const { path, before, after } of parseRawDiff(bytes)) {
      expect(path).not.toBe("");
      for (const side of [before, after]) expect(side?.oid ?? "0").toMatch(/^[0-9a-f]+$/);
    }
  });
  expect(codes).toEqual(["GIT_FAILED"]);
});

test("any bytes survive as a file's name", async () => {
  await fuzz(["größe.md", "a\uFFFDe9b", Buffer.of(0xe9, 0x2f, 0xff)], (bytes) => {
    const listed = Buffer.concat([bytes, Buffer.of(0)]);
    expect(toNulSeparated(fromNulSeparated(listed)).equals(listed)).toBe(true);
  });
});

test("batch output gives each blob at its size, or is refused", async ({ onTestFinished }) => {
  const sizes = await blobSizes(where, entries);
  const batch = output(["cat-file", "--batch=%(objectname)"], oids);
  const spawned = vi.spyOn(git, "spawnGit");
  onTestFinished(() => spawned.mockRestore());
  const codes = await fuzz([batch], async (bytes, dice) => {
    const stdout = Readable.from(inPieces(bytes, dice));
    spawned.mockReturnValue({ stdout, done: Promise.resolve() });
    const blobs = await storeBlobs(where, sizes, async (blob) => sealBytes(blob).ref);
    expect([...blobs].map(([oid, { size }]) => [oid, size])).toEqual([...sizes]);
    for (const oid of sizes.keys()) expect(bytes.includes(`${oid}\n`)).toBe(true);
  });
  expect(codes).toEqual(["GIT_FAILED"]);
});
