// Runs the scenarios beside this file: all of them, or those named after `npm run bench --`.
//
// A scenario's default export takes `{ folder }`, an empty folder that is removed afterwards, and
// returns rows of `{ name, ratio, atLeast or atMost, detail }`. A row with no target only informs,
// and `{ name, skipped: "why" }` stands for one that could not be measured.
import { mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import {
  arch,
  availableParallelism,
  cpus,
  loadavg,
  release,
  tmpdir,
  totalmem,
  type,
} from "node:os";
import { basename, join } from "node:path";

const scenarios = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(".js") && file !== "run.js")
  .map((file) => basename(file, ".js"));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !scenarios.includes(name));
if (unknown) {
  console.error(`There is no scenario "${unknown}". Choose from: ${scenarios.join(", ")}.`);
  process.exit(2);
}

// Unless the user names a folder that keeps them, the large ledgers last for this run.
if (!process.env.COUNTERSIGN_BENCH_LEDGERS) {
  const ledgers = (process.env.COUNTERSIGN_BENCH_LEDGERS = scratchFolder());
  process.on("exit", () => remove(ledgers));
}

const machine = describeMachine();
const rows = [];
for (const name of asked.length > 0 ? asked : scenarios) rows.push(...(await measure(name)));
printTable([["scenario", "ratio", "target", "result", "measured"], ...rows.map(toCells)]);
console.log(`\n${machine}`);
if (rows.some(isMissed)) process.exitCode = 1;

async function measure(name) {
  console.error(`Measuring ${name}…`);
  const folder = scratchFolder();
  try {
    const scenario = await import(`./${name}.js`);
    return await scenario.default({ folder });
  } finally {
    remove(folder);
  }
}

function scratchFolder() {
  return realpathSync(mkdtempSync(join(tmpdir(), "countersign-bench-")));
}

function remove(folder) {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

function isMissed({ skipped, ratio, atLeast = -Infinity, atMost = Infinity }) {
  return !skipped && !(ratio >= atLeast && ratio <= atMost);
}

function toCells(row) {
  const { name, skipped, ratio, atLeast, atMost, detail = "" } = row;
  if (skipped) return [name, "", "", "skipped", skipped];
  const target = [atLeast && `≥ ${atLeast}`, atMost !== undefined && `≤ ${atMost}`]
    .filter(Boolean)
    .join(", ");
  return [name, ratio.toFixed(2), target, target && (isMissed(row) ? "MISSED" : "met"), detail];
}

function printTable(lines) {
  const width = (column) => Math.max(...lines.map((cells) => cells[column].length));
  for (const cells of lines) {
    const padded = cells.map((cell, column) => cell.padEnd(width(column)));
    console.log(padded.join("  ").trimEnd());
  }
}

function describeMachine() {
  return [
    `${availableParallelism()} × ${cpus()[0]?.model ?? "unknown CPU"}`,
    `${Math.round(totalmem() / 2 ** 30)} GB`,
    `${type()} ${release()} ${arch()}`,
    `Node ${process.versions.node}`,
    `load ${loadavg()[0].toFixed(1)} at the start`,
    `files in ${tmpdir()}`,
  ].join(", ");
}
