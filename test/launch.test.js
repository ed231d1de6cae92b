import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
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
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { archiveOf } from "../scripts/archive.js";
import { scratchFolder } from "./support/folders.js";
import { nodes } from "./support/install.js";

/** The launcher, beside a program that prints a word. Given an argument, it loads a second chunk. */
function launcher() {
  const folder = scratchFolder();
  const cli = join(folder, "cli.cjs");
  const program = join(folder, "program.cjs");
  copyFileSync(new URL("../dist/cli.cjs", import.meta.url), cli);
  const chunk = (code) => Buffer.from(`(function (exports, require) { ${code} })`);
  return {
    cli,
    build(word) {
      const main = `process.stdout.write("${word}");
        if (process.argv[2]) process.stdin.resume().on("end", () => require("./later.js"));`;
      const chunks = new Map([
        ["./main.js", chunk(main)],
        ["./later.js", chunk(`process.stdout.write(" → ${word}");`)],
      ]);
      rmSync(program, { force: true });
      writeFileSync(program, archiveOf(chunks));
    },
    run: (node = process.execPath, ...args) =>
      execFileSync(node, [cli, ...args], { encoding: "utf8", input: "" }),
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

test("a cache gains the chunks that later runs load, and loses none", () => {
  const { build, run, caches } = launcher();
  const file = () => statSync(caches()[0]).ino;
  build("one");
  run();
  const first = file();
  expect(run(process.execPath, "more")).toBe("one → one");
  const second = file();
  expect(second).not.toBe(first);
  run();
  run(process.execPath, "more");
  expect(file()).toBe(second);
});

test("a process that outlives an upgrade goes on with its own build", async () => {
  const { cli, build } = launcher();
  build("one");
  const child = spawn(process.execPath, [cli, "more"]);
  await once(child.stdout, "readable");
  build("two");
  child.stdin.end();
  expect(await text(child.stdout)).toBe("one → one");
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
