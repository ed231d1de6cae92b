#!/usr/bin/env node
// Starts the bundled program from V8's code cache. Compiling it anew would take most of a short
// command's time, and Node has no cache of its own before version 22.
const { readFileSync, renameSync, rmSync, statSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const filename = join(__dirname, "program.cjs");
// A cache holds what its first run compiled, so the commands that run most often have their own.
const scope =
  ["hook", "inbox", "status", "propose"].find((name) => process.argv.includes(name)) ?? "all";
// V8 tells one source from another only by its length, so the cache is named for this very build.
const cacheFile = `${filename}.${scope}.${process.version}-${process.arch}-${statSync(filename).mtimeMs}.cache`;
const cachedData = ifPossible(() => readFileSync(cacheFile));
const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });

// At exit, so that it also holds the functions that this run compiled.
if (!cachedData || script.cachedDataRejected) process.once("exit", () => ifPossible(saveCache));

script.runInThisContext()(require, filename);

function saveCache() {
  const unfinished = `${cacheFile}.${process.pid}`;
  try {
    // Tried first, so that a read-only install does not pay for a cache that it cannot keep.
    writeFileSync(unfinished, "");
    writeFileSync(unfinished, script.createCachedData(), { flush: true });
    renameSync(unfinished, cacheFile);
  } finally {
    rmSync(unfinished, { force: true });
  }
}

/** Without its cache, the program only starts more slowly. */
function ifPossible(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}
