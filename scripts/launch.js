#!/usr/bin/env node
// Starts the bundled program. It reads only the chunks that a run needs, and takes their code from
// V8's cache: compiling would be most of a short command's time, and Node 20 has no such cache.
import { renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { archiveOf, openArchive } from "./archive.js";

/** A cache holds only what its runs compiled, so the commands that run most have their own. */
const SCOPES = ["hook", "mcp", "inbox", "status", "propose", "review", "open", "show", "context"];

const file = join(__dirname, "program.cjs");
const scope = process.argv.find((word) => SCOPES.includes(word)) ?? "all";
// V8 tells one source from another only by its length, so the cache is named for this very build.
const cacheFile = `${file}.${scope}.${process.version}-${process.arch}-${statSync(file).mtimeMs}.cache`;
const program = openArchive(file);
const cache = ifPossible(() => openArchive(cacheFile));
const loaded = new Map();
let isCacheBehind = false;

// At exit, so that it also holds the functions that this run compiled.
process.once("exit", () => isCacheBehind && ifPossible(saveCache));

load.resolve = require.resolve;
load("./main.js");

/** Each chunk's `require`. */
function load(name) {
  if (!name.startsWith("./")) return require(name);
  if (!loaded.has(name)) {
    const cachedData = cache?.read(name);
    const script = new Script(program.read(name).toString(), {
      filename: join(file, name),
      cachedData,
    });
    isCacheBehind ||= !cachedData || script.cachedDataRejected;
    const exports = {};
    loaded.set(name, { script, exports });
    try {
      script.runInThisContext()(exports, load, __filename);
    } catch (error) {
      loaded.delete(name);
      throw error;
    }
  }
  return loaded.get(name).exports;
}

function saveCache() {
  const unfinished = `${cacheFile}.${process.pid}`;
  try {
    // Tried first, so that a read-only install does not pay for a cache that it cannot keep.
    writeFileSync(unfinished, "");
    const parts = new Map(cache?.names.map((name) => [name, cache.read(name)]));
    for (const [name, { script }] of loaded) parts.set(name, script.createCachedData());
    writeFileSync(unfinished, archiveOf(parts), { flush: true });
    // Windows does not replace a file that is open.
    cache?.close();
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
