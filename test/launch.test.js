import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "./support/folders.js";
import { nodes } from "./support/install.js";

/** The launcher, beside a program that only prints a word. */
function launcher() {
  const folder = scratchFolder();
  const cli = join(folder, "cli.cjs");
  copyFileSync(new URL("../scripts/launch.cjs", import.meta.url), cli);
  return {
    build: (word) =>
      writeFileSync(
        join(folder, "program.cjs"),
        `(function () { process.stdout.write("${word}"); })`,
      ),
    run: (node = process.execPath) => execFileSync(node, [cli], { encoding: "utf8" }),
    caches: () =>
      readdirSync(folder)
        .filter((name) => name.includes(".cache"))
        .map((name) => join(folder, name)),
  };
}

test("each Node makes a code cache of its own, and then keeps it", () => {
  const { build, run, caches } = launcher();
  const files = () => caches().map((file) => statSync(file).ino);
  build("one");
  for (const node of nodes) expect(run(node)).toBe("one");
  const made = files();
  expect(made).toHaveLength(nodes.length);
  for (const node of nodes) expect(run(node)).toBe("one");
  expect(files()).toEqual(made);
});

test("a new build of the same length is not run from the old one's cache", () => {
  const { build, run } = launcher();
  for (const word of ["one", "two"]) {
    build(word);
    expect(run()).toBe(word);
  }
});

test("a cache that was cut short is made again, and one that cannot be read or written is done without", () => {
  const { build, run, caches } = launcher();
  build("one");
  run();
  const [cache] = caches();
  truncateSync(cache, 100);
  expect(run()).toBe("one");
  expect(statSync(cache).size).toBeGreaterThan(100);

  // A folder in its place stops even root, whom no file mode does.
  rmSync(cache);
  mkdirSync(cache);
  expect(run()).toBe("one");
  expect(caches()).toEqual([cache]);
});
