import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { jsonLines, sampleEvent } from "../test/support/source-events.js";
import { currentBuild, firstRelease } from "./support/first-release.js";

const EVENTS = Number(process.env.COUNTERSIGN_BENCH_EVENTS ?? 30_000);
const REPORT_CPU =
  'data:text/javascript,process.on("exit",()=>{const {user,system}=process.cpuUsage();console.error("cpu",user+system)})';
const TARGETS = { export: 8, import: 2.5, "first sync": 2.5, verify: 2 };

/** Each build moves a ledger that it filled itself. Each command runs once, as a whole process. */
export default async function ({ folder }) {
  const input = join(folder, "events.jsonl");
  writeFileSync(input, jsonLines(Array.from({ length: EVENTS }, (_, n) => sampleEvent(n))));
  const [first, current] = [firstRelease(), currentBuild].map((dist, n) =>
    teamOf(dist, join(folder, String(n))),
  );
  await Promise.all([first, current].map((team) => team.ingest(input)));

  const steps = {
    export: (team) => team.run("author", "export", team.bundle),
    import: (team) => team.run("reader", "import", team.bundle),
    "first sync": (team) => team.run("teammate", "sync", team.commitBundle(), "--yes"),
    verify: (team) => team.run("author", "verify"),
  };
  const rows = Object.entries(steps).map(([name, step]) => {
    const [before, now] = [first, current].map(step);
    for (const { answer } of [before, now]) {
      const done = answer.created ?? answer.eventCount;
      if (done < EVENTS) throw new Error(`${name} got through ${done} events.`);
    }
    const seconds = ({ ms, cpuMs }) =>
      `${(ms / 1000).toFixed(1)} s (${(cpuMs / 1000).toFixed(1)} s of CPU)`;
    return {
      name: `${name} of ${EVENTS.toLocaleString("en")} source events, times as fast as the first release`,
      ratio: before.ms / now.ms,
      atLeast: TARGETS[name],
      detail: `${seconds(now)}; ${seconds(before)}`,
    };
  });

  const [before, now] = [first, current].map(({ bundle }) => diskUse(bundle));
  const size = ({ bytes, files }) => `${(bytes / 2 ** 20).toFixed(1)} MB in ${files.length} files`;
  requireRefusal(first, current.bundle, now.files);
  return [
    ...rows,
    await besideVerify(current),
    {
      name: "export, disk against the first release",
      ratio: now.bytes / before.bytes,
      atMost: 0.1,
      detail: `${size(now)}; ${size(before)}`,
    },
  ];
}

/** Asks a shared server something small, again and again, while it verifies. */
async function besideVerify(team) {
  const { token } = team.run("author", "token", "create", "agent:client").answer;
  const server = team.serve("author");
  try {
    const { url } = JSON.parse((await once(server.stdout, "data"))[0]);
    async function msToAnswer(name) {
      const [started, headers] = [performance.now(), { authorization: `Bearer ${token}` }];
      const response = await fetch(`${url}/api/${name}`, { headers });
      if (!response.ok) throw new Error(await response.text());
      return performance.now() - started;
    }
    await msToAnswer("inbox");
    const verifying = msToAnswer("verify");
    const waits = [];
    while (!(await Promise.race([verifying, sleep(20)]))) waits.push(await msToAnswer("inbox"));
    const slowest = Math.max(...waits);
    return {
      name: "a server's slowest inbox while it verifies, against 250 ms",
      ratio: slowest / 250,
      atMost: 1,
      detail: `${slowest.toFixed(0)} ms, of ${waits.length}`,
    };
  } finally {
    server.kill();
    await once(server, "close");
  }
}

function teamOf(dist, root) {
  const bundle = join(root, "bundle");
  const env = {
    PATH: process.env.PATH,
    HOME: join(root, "home"),
    COUNTERSIGN_ACTOR: "person:bench@example.com",
  };
  mkdirSync(env.HOME, { recursive: true });
  const options = { cwd: root, env, encoding: "utf8", maxBuffer: Infinity };
  const node = ["--import", REPORT_CPU, join(dist, "cli.cjs")];
  const command = (who, ...args) => [...node, ...args, "--json", "--store", join(root, who)];
  const start = (...args) => spawnSync(process.execPath, command(...args), options);
  return {
    bundle,
    start,
    serve: (who) => spawn(process.execPath, command(who, "serve", "--port", "0"), options),
    ingest: (file) =>
      promisify(execFile)(process.execPath, command("author", "ingest", file), options),
    run(...args) {
      const started = performance.now();
      const { stdout, stderr, status } = start(...args);
      const ms = performance.now() - started;
      if (status !== 0) throw new Error(`${args.join(" ")} failed: ${stdout}${stderr}`);
      return { answer: JSON.parse(stdout), ms, cpuMs: /^cpu (\d+)$/m.exec(stderr)[1] / 1000 };
    },
    /** A git remote that holds the bundle as a sync would leave it, made in much less time. */
    commitBundle() {
      const remote = join(root, "remote.git");
      execFileSync("git", ["init", "--quiet", "--bare", remote], { env });
      const blobs = diskUse(bundle).files.flatMap((path) => {
        const bytes = readFileSync(join(bundle, path));
        return [Buffer.from(`M 100644 inline ${path}\ndata ${bytes.length}\n`), bytes];
      });
      const commit = "commit refs/countersign/ledger\ncommitter Bench <> 0 +0000\ndata 0\n";
      const input = Buffer.concat([Buffer.from(commit), ...blobs]);
      const fastImport = ["-c", "core.compression=1", "fast-import", "--quiet", "--depth=0"];
      execFileSync("git", fastImport, { cwd: remote, env, input });
      return remote;
    },
  };
}

function diskUse(folder) {
  const paths = readdirSync(folder, { recursive: true }).sort();
  const all = paths.map((path) => ({ path, stats: statSync(join(folder, path)) }));
  return {
    bytes: all.reduce((sum, { stats }) => sum + stats.blocks * 512, 0),
    files: all.filter(({ stats }) => stats.isFile()).map(({ path }) => path),
  };
}

/** This is the one place where the first release runs, so its refusal is checked here. */
function requireRefusal(first, bundle, files) {
  const read = (paths) => Buffer.concat(paths.map((path) => readFileSync(join(bundle, path))));
  const before = read(files);
  for (const args of [["import"], ["export"], ["sync", "--yes"]]) {
    const { stdout, stderr } = first.start("stranger", ...args, bundle);
    if (
      !`${stdout}${stderr}`.includes("NEWER_FORMAT") ||
      !read(diskUse(bundle).files).equals(before)
    )
      throw new Error(`The first release's ${args[0]} did not leave the packs alone.`);
  }
}
