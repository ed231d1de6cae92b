import { execFile } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { copyOf, mixedLedgers } from "./support/ledgers.js";
import { interleave } from "./support/measure.js";
import { cli } from "./support/processes.js";

const MOST_MB = 400;
const INBOX_EVERY_MS = 3_000;
const REPORT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

export default async function ({ folder }) {
  if (!existsSync(cli)) return [{ name: "bulk", skipped: "run `npm run build` first" }];
  const [smaller, largest] = (await mixedLedgers()).slice(-2);
  if (!largest) return [{ name: "bulk", skipped: "it needs ledgers of two sizes" }];
  const few = await runAll(smaller, join(folder, "smaller"));
  const many = await runAll(largest, join(folder, "largest"));
  const [at, against] = [largest, smaller].map(({ size }) => size.toLocaleString("en"));
  return Object.entries(many).flatMap(([command, run]) => [
    {
      name: `${command}, cost of each event at ${at} against ${against}`,
      ratio: run.each / few[command].each,
      atMost: 1.5,
      detail: `${run.each.toFixed(0)} µs; ${few[command].each.toFixed(0)} µs`,
    },
    {
      name: `${command}, peak memory at ${at} against ${MOST_MB} MB`,
      ratio: run.peak / MOST_MB,
      atMost: 1,
      detail: `${run.peak.toFixed(0)} MB; ${few[command].peak.toFixed(0)} MB at ${against}`,
    },
    {
      name: `${command}, progress is printed`,
      ratio: Number(run.lines > 0),
      atLeast: 1,
      detail: `${run.lines} lines; silent for at most ${run.silence.toFixed(0)} s`,
    },
    {
      name: `${command}, the slowest inbox beside it against one at rest`,
      ratio: Math.max(...run.inboxes) / run.atRest,
      atMost: 5,
      detail: `${Math.max(...run.inboxes).toFixed(0)} ms, of ${run.inboxes.length}; ${run.atRest.toFixed(0)} ms`,
    },
  ]);
}

/** Each command runs once, on a copy of the ledger, and must arrive at the same set of events. */
async function runAll(shared, folder) {
  const { root, store, size } = copyOf(shared, folder);
  const [bundle, clone] = [join(folder, "bundle"), join(folder, "clone")];
  cpSync(root, clone, { recursive: true, filter: (path) => path !== store });
  const { atRest } = await interleave({ atRest: () => answerOf(root, "inbox") });
  const { eventCount, eventSetHash } = await answerOf(root, "status");
  await answerOf(clone, "status");

  const steps = {
    verify: [root, [], { ok: true, eventCount, eventSetHash }],
    export: [root, [bundle], { created: eventCount }],
    import: [clone, [bundle], { created: eventCount }],
    rebuild: [root, [], { eventCount, eventSetHash }],
  };
  const runs = {};
  for (const [command, [cwd, args, expected]] of Object.entries(steps)) {
    const { answer, ms, ...run } = await besideInbox(cwd, [command, ...args]);
    requireFields(command, answer, expected);
    runs[command] = { ...run, each: (ms * 1000) / eventCount, atRest };
    // Said at once, since the largest size takes minutes.
    const slowest = Math.max(...run.inboxes).toFixed(0);
    console.error(
      `  ${command} at ${size}: ${(ms / 1000).toFixed(0)} s, ${run.peak.toFixed(0)} MB, slowest inbox ${slowest} ms`,
    );
  }
  requireFields("status after the import", await answerOf(clone, "status"), { eventSetHash });
  rmSync(folder, { recursive: true });
  return runs;
}

async function besideInbox(cwd, args) {
  const started = performance.now();
  const running = start(cwd, args, ["--import", REPORT_PEAK]);
  let [heardAt, silence, endedAt] = [started, 0, undefined];
  running.child.stderr.on("data", () => {
    silence = Math.max(silence, (performance.now() - heardAt) / 1000);
    heardAt = performance.now();
  });
  const ended = running.catch(() => {}).then(() => (endedAt = performance.now()));

  // The last one comes after the end, and so pays for whatever the command left undone.
  const inboxes = [];
  for (let isLast = false; !isLast; ) {
    await Promise.race([ended, sleep(INBOX_EVERY_MS)]);
    isLast = endedAt !== undefined;
    const asked = performance.now();
    await answerOf(cwd, "inbox");
    inboxes.push(performance.now() - asked);
  }
  const { stdout, stderr } = await running;
  return {
    answer: JSON.parse(stdout),
    ms: endedAt - started,
    peak: Number(/^peak (\d+)$/m.exec(stderr)[1]) / 1024,
    lines: stderr.match(/\d events$/gm)?.length ?? 0,
    silence,
    inboxes,
  };
}

function start(cwd, args, node = []) {
  const env = { ...process.env, COUNTERSIGN_ACTOR: "person:reviewer@example.com" };
  const options = { cwd, env, maxBuffer: Infinity };
  return promisify(execFile)(process.execPath, [...node, cli, ...args, "--json"], options);
}

async function answerOf(cwd, command) {
  return JSON.parse((await start(cwd, [command])).stdout);
}

function requireFields(what, answer, expected) {
  for (const [field, value] of Object.entries(expected)) {
    if (answer[field] !== value)
      throw new Error(`${what}: ${field} is ${answer[field]}, not ${value}.`);
  }
}
