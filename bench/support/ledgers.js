import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { importSource } from "../../test/support/source.js";
import { DAY_EVENTS, workday, writeProject } from "./workday.js";

const { invokeNamed, openStore } = await importSource(
  "src/doors/operations/open.ts",
  "src/doors/operations/registry.ts",
);

const SIZES = process.env.COUNTERSIGN_BENCH_SIZES ?? "10000,100000,1000000";

/**
 * A repository with a mixed ledger for each size, smallest first, as `{ size, root, store }`. They
 * are built once in COUNTERSIGN_BENCH_LEDGERS and shared by scenarios: write only to a copy.
 * It also points COUNTERSIGN_HOME at the keys that signed them.
 */
export async function mixedLedgers() {
  const folder = process.env.COUNTERSIGN_BENCH_LEDGERS;
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const ledgers = [];
  for (const size of SIZES.split(",").map(Number)) {
    const root = join(folder, String(size));
    if (!existsSync(root)) await grow(ledgers.at(-1), size, root);
    ledgers.push(ledgerAt(root, size));
  }
  return ledgers;
}

export function copyOf({ root, size }, folder) {
  const copy = join(folder, String(size));
  cpSync(root, copy, { recursive: true });
  return ledgerAt(copy, size);
}

function ledgerAt(root, size) {
  return { size, root, store: join(root, ".git", "countersign") };
}

/** Each ledger continues the one before it. */
async function grow(smaller, size, target) {
  const root = `${target}.unfinished`;
  rmSync(root, { recursive: true, force: true });
  if (smaller) cpSync(smaller.root, root, { recursive: true });
  else startProject(root);

  const workspace = await openStore(root);
  const stage = {
    root,
    head: () => workspace.ledger.log.head(),
    run: (actor, name, input, caller) =>
      invokeNamed(name, { workspace, actor, cwd: root, ...caller }, input),
  };
  const started = performance.now();
  for (let day = (smaller?.size ?? 0) / DAY_EVENTS; day < size / DAY_EVENTS; day++) {
    await workday(stage, day);
    const written = (day + 1) * DAY_EVENTS;
    const seconds = Math.round((performance.now() - started) / 1000);
    if (written % 10_000 === 0) console.error(`  ${written} of ${size} events, ${seconds} s`);
  }
  await workspace.close();
  renameSync(root, target);
}

function startProject(root) {
  mkdirSync(root, { recursive: true });
  writeProject(root);
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
  for (const args of [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Start"]]) {
    execFileSync("git", [...identity, ...args], { cwd: root, stdio: "pipe" });
  }
}
