// From starting a command to the first line of the diff in a browser that is already running.
// difit needs Node 21 or later: run this with one, or name one in COUNTERSIGN_BENCH_NODE.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium, noChromium } from "../test/browser/chromium.js";
import { freePort } from "../test/support/ports.js";
import { changedRepository, writeVersion } from "./support/change.js";
import { startCountersign } from "./support/mcp.js";
import { percentile } from "./support/measure.js";
import { peerFile } from "./support/peers.js";
import { cli } from "./support/processes.js";

const ROUNDS = { 10: 7, 1000: 3 };
const TARGETS = { 10: 0.7, 1000: 0.2 };
const OPEN_FILES = 10;
const OPEN_ROUNDS = 9;
const VIEWPORT = { width: 1440, height: 900 };
const PERSON = "person:reviewer@example.com";
const OLDEST_NODE = 21;
const PATIENCE_MS = 60_000;
const node = process.env.COUNTERSIGN_BENCH_NODE ?? process.execPath;

const TOOLS = {
  ours: {
    args: () => [cli, "review", "--no-browser"],
    showsLine: () =>
      document.querySelector("diffs-container")?.shadowRoot?.querySelector("[data-line]"),
  },
  difit: {
    // Without a terminal, it would wait for a patch on standard input.
    args: () => [
      "--import=data:text/javascript,process.stdin.isTTY=true",
      peerFile("difit/dist/cli/index.js"),
      "--no-open",
      "--host=127.0.0.1",
      ".",
    ],
    showsLine: () => document.querySelector("table td")?.closest("table").rows.length > 1,
  },
};

export default async function ({ folder }) {
  const version = execFileSync(node, ["--print", "process.versions.node"], { encoding: "utf8" });
  const isOld = Number.parseInt(version) < OLDEST_NODE;
  const skipped =
    noChromium ?? (isOld && `difit needs Node ${OLDEST_NODE}: name one in COUNTERSIGN_BENCH_NODE`);
  if (skipped) return [{ name: "command to first diff, against difit", skipped }];

  const browser = await launchChromium();
  try {
    const rows = [];
    for (const [files, rounds] of Object.entries(ROUNDS)) {
      const { ours, difit } = await compare(browser, join(folder, files), Number(files), rounds);
      const words = ({ total, served }) =>
        `${total > PATIENCE_MS ? "nothing after " : ""}${total} ms (${served} to its address)`;
      rows.push({
        name: `command to first diff of ${files} files, against difit`,
        ratio: ours.total > PATIENCE_MS ? Infinity : ours.total / difit.total,
        atMost: TARGETS[files],
        detail: `${words(ours)}; difit ${words(difit)}; Node ${version.trim()}`,
      });
      if (Number(files) === OPEN_FILES)
        rows.push(...rowsOfOpen(await whileOpen(browser, join(folder, "open")), difit.total));
    }
    return rows;
  } finally {
    await browser.close();
  }
}

/** Each tool's median run. Every run has a new store and an empty browser cache; the first warms up. */
async function compare(browser, folder, files, rounds) {
  const cwd = changedRepository(join(folder, "repository"), files, { oneLineIn: 50 });
  const runs = { ours: [], difit: [] };
  for (let round = 0; round <= rounds; round++) {
    const env = {
      ...process.env,
      COUNTERSIGN_HOME: join(folder, "home"),
      COUNTERSIGN_STORE: join(folder, `store-${round}`),
      COUNTERSIGN_ACTOR: PERSON,
    };
    for (const name of round % 2 ? ["ours", "difit"] : ["difit", "ours"]) {
      runs[name].push(await timeToFirstLine(browser, TOOLS[name], { cwd, env }));
    }
  }
  const median = (all) => all.slice(1).sort((a, b) => a.total - b.total)[rounds >> 1];
  return { ours: median(runs.ours), difit: median(runs.difit) };
}

async function timeToFirstLine(browser, { args, showsLine }, options) {
  const page = await browser.newPage({ viewport: VIEWPORT });
  const words = [...args(), "--port", String(await freePort())];
  const started = performance.now();
  const elapsed = () => Math.round(performance.now() - started);
  const child = spawn(node, words, options);
  const ended = once(child, "close");
  try {
    const url = await addressFrom(child, ended);
    const served = elapsed();
    await page.goto(url, { waitUntil: "commit" });
    // A page that is too busy to answer would not time out by itself.
    const shown = page.waitForFunction(showsLine, null, { timeout: 0 });
    await Promise.race([shown, sleep(PATIENCE_MS, null, { ref: false })]);
    return { served, total: elapsed() };
  } finally {
    child.kill();
    await Promise.all([ended, page.close()]);
  }
}

function rowsOfOpen({ recorded, listed, shown }, difitMs) {
  const row = (name, ms, atMost) => ({
    name: `a new proposal of ${OPEN_FILES} files ${name}, against difit`,
    ratio: ms / difitMs,
    atMost,
    detail: `${ms.toFixed(0)} ms (${recorded.toFixed(0)} to record it); difit ${difitMs} ms`,
  });
  return [row("listed in an open workbench", listed, 0.25), row("opened to its diff", shown)];
}

/** Medians from an agent's call of `propose` over MCP, with the inbox on screen. */
async function whileOpen(browser, folder) {
  const cwd = changedRepository(join(folder, "repository"), OPEN_FILES);
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const env = { ...process.env, COUNTERSIGN_ACTOR: PERSON };
  const server = spawn(node, [cli, "open", "--no-browser", "--port", "0"], { cwd, env });
  const ended = once(server, "close");
  const agent = await startCountersign(cwd);
  const page = await browser.newPage({ viewport: VIEWPORT });
  const times = { recorded: [], listed: [], shown: [] };
  try {
    await page.goto(await addressFrom(server, ended));
    for (let round = 0; round < OPEN_ROUNDS; round++) {
      for (let file = 0; file < OPEN_FILES; file++) writeVersion(cwd, file, 100 + round, 50);
      // Another moment each round, so that the proposal falls anywhere between two polls.
      await sleep(1000 + round * 11);
      const title = `Round ${round}`;
      const started = performance.now();
      const note = (step) => () => times[step].push(performance.now() - started);
      const proposing = agent.call("propose", { title });
      await Promise.all([
        proposing.then(note("recorded")),
        page.waitForFunction(openRow, title).then(note("listed")),
      ]);
      await page.waitForFunction(TOOLS.ours.showsLine).then(note("shown"));
      await page.goBack();
      // Left open, it would overlap the next one in every file.
      const { proposalId } = JSON.parse(await proposing);
      execFileSync(node, [cli, "reject", proposalId, "-m", "No"], { cwd, env });
    }
  } finally {
    server.kill();
    await Promise.all([ended, agent.close(), page.close()]);
  }
  const median = ([step, all]) => [step, percentile(50)(all)];
  return Object.fromEntries(Object.entries(times).map(median));
}

/** Runs in the page: once the row is there, it is clicked after the frame that shows it. */
function openRow(title) {
  const row = [...document.querySelectorAll("a.row")].find((each) => each.text.includes(title));
  return row && setTimeout(() => row.click(), 1);
}

function addressFrom(child, ended) {
  return new Promise((resolve, reject) => {
    let printed = "";
    const look = (chunk) => {
      const [url] = /http:\/\/\S+(?=\s)/.exec((printed += chunk)) ?? [];
      if (url) resolve(url);
    };
    child.stdout.on("data", look);
    child.stderr.on("data", look);
    ended.then(() => reject(new Error(`It ended before it gave an address:\n${printed}`)), reject);
  });
}
