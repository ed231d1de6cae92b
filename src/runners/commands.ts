import { shortId } from "../base/ids.ts";
import { next, nextPage, paint, table } from "../base/terminal.ts";
import { command, group, optional, wrongUsage } from "../store/workspace/command.ts";
import { reach, renderRun, renderRunner, renderRuns, runStatus, whatRuns } from "./print.ts";
import { addRunner, listRunners, removeRunner, showRunner } from "./runners.ts";
import { cancelRun, listRuns, showRun } from "./runs.ts";

export default [
  group("runner", "Add and list the models and programs that propose"),

  command("runner list", listRunners, {
    print: ({ runners, problems }) => [
      ...table(
        runners.map(({ name, kind, remote, revision, declaration }) => [
          paint.strong(name),
          shortId(revision),
          kind,
          reach(remote),
          whatRuns(declaration),
        ]),
      ),
      ...problems.map(paint.warning),
      next(runners.length > 1 ? "runner show <name>" : "runner add --help"),
    ],
  }),

  command("runner add <name> [command...]", addRunner, {
    example: [
      "claude --anthropic --model claude-sonnet-5-5",
      "llama --url http://localhost:11434/v1 --model llama3.2",
      "agent --pipe --remote -- claude -p",
      "mine -- node my-runner.js",
    ],
    flags: { keyVariable: "--key-env <name>", timeoutSeconds: "--timeout <seconds>" },
    omit: ["kind"],
    add: {
      anthropic: optional.boolean("Use Anthropic's API, with the key in ANTHROPIC_API_KEY"),
      pipe: optional.boolean("The command reads a prompt and prints the answer, with no protocol"),
    },
    run(session, { anthropic, pipe, command: words = [], ...input }) {
      const { model, url, keyVariable, maxOutputTokens } = input;
      const isModel = [anthropic, model, url, keyVariable, maxOutputTokens].some(Boolean);
      if (words.length > 0 === isModel || (isModel && (pipe || !model || !(anthropic || url))))
        wrongUsage("Give either --model with --anthropic or --url, or a command after --.");
      return isModel
        ? session.run(addRunner, { ...input, kind: anthropic ? "anthropic" : "openai-compatible" })
        : session.run(addRunner, { ...input, kind: pipe ? "command" : "process", command: words });
    },
    print: ({ name, revision, remote, declaration }, { model }) => [
      `Runner ${paint.strong(name)} is at revision ${shortId(revision)}: ${whatRuns(declaration)}`,
      remote && `It is ${reach(remote)}: what a run is given leaves this machine.`,
      !remote && !model && "It counts as local. If it calls a service, add it with --remote.",
      next(`doc run <file-or-doc> -m "…" --runner ${name}`),
    ],
  }),

  command("runner show <runner>", showRunner, { example: "claude", print: renderRunner }),

  command("runner remove <name>", removeRunner, {
    example: "claude",
    print: ({ name }) => [
      `Removed ${name}. Its revisions and runs stay in the ledger.`,
      next("runner list"),
    ],
  }),

  group("run", "List, read and cancel runs"),

  command("run list", listRuns, {
    example: "--about 7c2e",
    print: ({ runs, next: more }) => [
      ...(runs.length > 0 ? renderRuns(runs) : ["There are no runs."]),
      nextPage("--before", more),
      next(runs[0] ? `run show ${shortId(runs[0].runId)}` : 'doc run <doc> -m "…"'),
    ],
  }),

  command("run show <run>", showRun, {
    example: "5b1e --full",
    omit: ["brief"],
    add: { full: optional.boolean("Print every part of the input, and the whole answer") },
    print: (detail, { full = false }) => renderRun(detail, full),
  }),

  command("run cancel <run>", cancelRun, {
    example: "5b1e",
    print: (ended) => [
      ended.status === "cancelled"
        ? `Run ${shortId(ended.runId)} is cancelled.`
        : `Run ${shortId(ended.runId)} was already over: ${runStatus(ended)}.`,
      next(`run show ${shortId(ended.runId)}`),
    ],
  }),
];
