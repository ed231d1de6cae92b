import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { as, CLI, PERSON } from "../support/cli.js";
import { repository, scratchFolder } from "../support/folders.js";
import { asHere } from "../support/in-process.js";

/** The folder in which this one's lockfile is installed, and the Node 24 that the clients need. */
const installed =
  process.env.COUNTERSIGN_TEST_CLIENTS && resolve(process.env.COUNTERSIGN_TEST_CLIENTS);
const node = process.env.COUNTERSIGN_TEST_CLIENTS_NODE ?? process.execPath;
export const lacksClients = !installed || process.platform !== "linux";

const PATIENCE_MS = 30_000;
const PORT = "4010";
export const MODEL_URL = `http://127.0.0.1:${PORT}`;

const ISOLATED = fileURLToPath(new URL("isolated.js", import.meta.url));
const NAMESPACES = ["--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"];

/** A project and a new home, with an environment that holds nothing of this machine's. */
export function machine() {
  // Codex's sandbox hides /dev/shm and leaves /tmp writable, so neither would show a real project.
  const sandbox = mkdtempSync("/var/tmp/countersign-clients-");
  onTestFinished(() => rmSync(sandbox, { recursive: true, force: true, maxRetries: 3 }));
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("TEST_SANDBOX", sandbox);
  vi.stubEnv("COUNTERSIGN_HOME", join(sandbox, "countersign"));
  const repo = repository({ "greeting.txt": "hello\n" });
  // Not the usual store, so a server that lacks the variable would propose into another.
  vi.stubEnv("COUNTERSIGN_STORE", join(repo.root, ".git/elsewhere"));
  const [home, bin] = [scratchFolder(), scratchFolder()];
  symlinkSync(node, join(bin, "node"));
  symlinkSync(CLI, join(bin, "countersign"));
  const { COUNTERSIGN_HOME, COUNTERSIGN_STORE, GIT_CONFIG_GLOBAL } = process.env;
  const PATH = `${bin}:${installed}/node_modules/.bin:/usr/bin:/bin:/usr/sbin:/sbin`;
  const env = {
    HOME: home,
    TMPDIR: scratchFolder(),
    PATH,
    BROWSER: "true",
    COUNTERSIGN_HOME,
    COUNTERSIGN_STORE,
    GIT_CONFIG_GLOBAL,
  };

  async function person(...args) {
    const result = await asHere(repo.root, PERSON)(...args);
    expect(result.error).toBeUndefined();
    return result;
  }

  return {
    repo,
    command: join(bin, "countersign"),
    home,
    env,
    person,
    /** The one proposal in the inbox, once it is there. */
    async waiting() {
      const look = async () => (await person("inbox")).items;
      await expect.poll(look, { timeout: PATIENCE_MS, interval: 200 }).toHaveLength(1);
      return (await look())[0];
    },
    /** As a process, for the commands that look at PATH and the home. */
    countersign: (...args) => as(repo.root, PERSON, { env })(...args),
    writeInHome(path, content) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(
        join(home, path),
        typeof content === "string" ? content : JSON.stringify(content),
      );
    },
    start: (words, added) => start(words, repo.root, { ...env, ...added }),
  };
}

/** Runs a client, for which the test then plays the model. */
function start(words, cwd, env) {
  const child = spawn("unshare", [...NAMESPACES, "node", ISOLATED, PORT, ...words], {
    cwd,
    env,
    stdio: ["pipe", "pipe", "pipe", "ipc"],
  });
  const exited = once(child, "close").then(([exitCode]) => exitCode);
  onTestFinished(() => child.kill("SIGKILL") && exited);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));

  const requests = on(child, "message", { close: ["close"] });
  let seen = 0;
  const run = {
    stdin: child.stdin,
    exited,
    output: () => output,
    /** What the next request adds to the conversation. The first is given whole, with its tools. */
    async hear() {
      const late = sleep(PATIENCE_MS, {}, { ref: false });
      const { value: [body] = [] } = await Promise.race([requests.next(), late]);
      if (!body) throw new Error(`${words[0]} sent no request: ${output.slice(-1500)}`);
      const turns = body.messages ?? body.input ?? body.contents;
      const added = seen === 0 ? body : turns.slice(seen);
      seen = turns.length;
      return JSON.stringify(added).replace(/\\+"/g, '"');
    },
    reply: (reply) => child.send(reply),
    step(reply) {
      run.reply(reply);
      return run.hear();
    },
  };
  return run;
}
