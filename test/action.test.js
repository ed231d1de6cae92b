import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { repository, scratchFolder } from "./support/folders.js";
import { openTestStore } from "./support/store.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const source = readFileSync(`${root}action.yml`, "utf8");
const action = parse(source);
const lacksActionlint = Boolean(spawnSync("actionlint", ["-version"]).error);

/** Runs the steps as a runner would, up to the first that fails. */
function runAction(cwd, context) {
  const defaults = Object.entries(action.inputs).map(([name, input]) => [
    `inputs.${name}`,
    input.default,
  ]);
  const values = { ...Object.fromEntries(defaults), ...context };
  const runner = { GITHUB_ACTION_PATH: root, RUNNER_TEMP: scratchFolder(), COUNTERSIGN_ACTOR: "" };
  let output = "";
  for (const step of action.runs.steps) {
    const env = { ...process.env, ...runner };
    for (const [name, value] of Object.entries(step.env ?? {}))
      env[name] = value.replace(/\$\{\{ (\S+) \}\}/g, (_, path) => values[path] ?? "");
    const args = ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run];
    const { status, stdout, stderr } = spawnSync(step.shell, args, { cwd, env, encoding: "utf8" });
    output += stdout + stderr;
    if (status !== 0) return { status, output };
  }
  return { status: 0, output };
}

test.skipIf(lacksActionlint)(
  "actionlint passes the action, its steps and the manual's workflow",
  () => {
    const manual = /```yaml\n([^]*?)```/.exec(
      readFileSync(`${root}docs/pull-requests.md`, "utf8"),
    )[1];
    // actionlint reads only an action's metadata, so the steps are also given to it as a workflow.
    const inputs = Object.fromEntries(
      Object.keys(action.inputs).map((name) => [name, { type: "string" }]),
    );
    const job = { "runs-on": "ubuntu-latest", steps: action.runs.steps };
    const repo = repository({
      "action.yml": source,
      ".github/workflows/manual.yml": manual.replace(/\S+\/countersign@\S+/, "./"),
      ".github/workflows/steps.yml": stringify({
        on: { workflow_call: { inputs } },
        jobs: { job },
      }),
    });
    const { status, stdout } = spawnSync("actionlint", { cwd: repo.root, encoding: "utf8" });
    expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
  },
);

test("from a shallow checkout, the action passes what was accepted and annotates the rest", async () => {
  const repo = repository({ "pay.js": "one\n" });
  const origin = scratchFolder();
  repo.git("init", "--bare", origin);
  repo.git("remote", "add", "origin", origin);
  const { agent, person } = await openTestStore(repo.root);
  repo.git("switch", "--create", "topic");
  repo.write({ "pay.js": "two\n" });
  await person("decide", { revision: (await agent("propose")).revisionId, value: "accepted" });
  const accepted = repo.commit("Count on");
  repo.write({ "extra.js": "unread\n" });
  const unread = repo.commit("100% unread");
  repo.git("push", "origin", "main", "topic");
  await person("sync", { remote: "origin" });

  const gate = (head, inputs) => {
    const checkout = scratchFolder();
    repo.git("clone", "--depth=1", "--branch=topic", pathToFileURL(origin).href, checkout);
    const pull = "github.event.pull_request";
    return runAction(checkout, {
      [`${pull}.base.ref`]: "main",
      [`${pull}.head.sha`]: head,
      ...inputs,
    });
  };
  const annotations = ({ output }) => output.match(/^::error.*/gm);
  expect(annotations(gate(""))).toEqual([expect.stringContaining("pull_request event")]);
  expect(annotations(gate(accepted))).toEqual([
    expect.stringMatching(/not enrolled%0A.*countersign key enroll/),
  ]);

  repo.git("switch", "main");
  await person("key.enroll");
  repo.commit("Enrol the reviewer");
  repo.git("push", "origin", "main");
  expect(gate(accepted)).toEqual({ status: 0, output: expect.stringContaining("1 of 1 commit") });
  const failed = gate(unread, { "inputs.require-checks": "npm test\r\n\n" });
  expect(failed.status).toBe(1);
  expect(annotations(failed)).toEqual([
    `::error title=Commit ${unread.slice(0, 7)} is not covered::100%25 unread: not covered`,
    expect.stringMatching(/has no observed pass of npm test$/),
  ]);
});
