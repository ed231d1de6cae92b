import { shortId } from "../base/ids.ts";
import { formatBytes } from "../base/limits.ts";
import { age, indent, type Lines, next, nextPage, paint, table } from "../base/terminal.ts";
import { command, group, optional, wrongUsage } from "../store/workspace/command.ts";
import type { ResultOf } from "../store/workspace/operation.ts";
import type { Declaration } from "./declaration.ts";
import type { RunRequest } from "./request.ts";
import { addRunner, listRunners, removeRunner, showRunner } from "./runners.ts";
import { cancelRun, listRuns, type RunSummary, showRun } from "./runs.ts";

type RunDetail = ResultOf<typeof showRun>;
const OUTPUT_SHOWN = 2_000;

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
      "agent --pipe -- claude -p",
      "mine --local -- node my-runner.js",
    ],
    flags: { keyVariable: "--key-env <name>", timeoutSeconds: "--timeout <seconds>" },
    omit: ["kind"],
    add: {
      anthropic: optional.boolean("Use Anthropic's API, with the key in ANTHROPIC_API_KEY"),
      local: optional.boolean("The program sends its input to no other machine"),
      pipe: optional.boolean("The command reads a prompt and prints the answer, with no protocol"),
    },
    run(session, { anthropic, pipe, local, command: words = [], ...given }) {
      if (local && (given.remote || words.length === 0))
        wrongUsage("--local is for a program, and not with --remote.");
      const input = local ? { ...given, remote: false } : given;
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
      remote &&
        (model
          ? `It is ${reach(remote)}: what a run is given leaves this machine.`
          : `It counts as ${reach(remote)}. If it calls no service, add it with --local.`),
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

function whatRuns(runner: Declaration): string {
  if (runner.kind === "fixture") return "built in: fixed answers, no model";
  if ("model" in runner) return `${runner.model} at ${runner.url}`;
  return runner.command.map((word) => (/^\S+$/.test(word) ? word : JSON.stringify(word))).join(" ");
}

function reach(remote: boolean): string {
  return remote ? paint.warning("remote") : "local";
}

function renderRunner(runner: ResultOf<typeof showRunner>): Lines {
  const { name, kind, remote, revision, declaration, current, revisions } = runner;
  const use = revision === current ? "current" : "not in use here";
  const key = declaration && "model" in declaration && declaration.keyVariable;
  return [
    `${paint.strong(name)}  ${kind}, ${reach(remote)}`,
    ...table([
      ["Revision", `${shortId(revision)} (${use})`],
      ["Runs", declaration ? whatRuns(declaration) : "[content unavailable]"],
      ...(key ? [["Key", `from ${key}`]] : []),
      ...(declaration ? [["Timeout", `${declaration.timeoutSeconds} s`]] : []),
    ]),
    revisions.length > 0 && `\n${paint.strong("Revisions")}`,
    ...table(revisions.map((each) => [shortId(each.revision), age(each.occurredAt), each.actor])),
    next(current ? `doc run <doc> -m "…" --runner ${name}` : "runner list"),
  ];
}

function runStatus({ status }: RunSummary): string {
  const words = status.replace("_", " ");
  if (status === "succeeded") return paint.good(words);
  return status === "running" ? paint.accent(words) : paint.bad(words);
}

function renderRuns(runs: RunSummary[]): Lines {
  return table(
    runs.map((each) => [
      shortId(each.runId),
      runStatus(each),
      age(each.startedAt),
      each.runner.name,
      each.task,
      each.progress ?? "",
    ]),
  );
}

function renderRun(detail: RunDetail, isFull: boolean): Lines {
  const { runId, runner, made, error, usage, output, snapshot } = detail;
  const tokens = usage?.outputTokens && `${usage.inputTokens ?? "?"} in, ${usage.outputTokens} out`;
  const facts = [
    ["Runner", `${runner.name} (${runner.kind}, ${reach(runner.remote)})`],
    ["Revision", shortId(runner.revision)],
    ["Build", detail.build],
    ["Started", `${detail.startedAt} by ${detail.actor}`],
    ["Ended", detail.endedAt],
    ["Progress", detail.progress],
    ["Tokens", tokens],
    ...Object.entries(made).map(([name, id]) => [
      "Made",
      `${name.replace(/Id$/, "")} ${shortId(id)}`,
    ]),
  ];
  const isCut = !isFull && output !== null && output.length > OUTPUT_SHOWN;
  return [
    `${paint.strong(`Run ${shortId(runId)}`)}  ${detail.task}  ${runStatus(detail)}`,
    ...table(facts.flatMap(([name, value]) => (name && value ? [[name, value]] : []))),
    error && `\n${error.code}: ${error.message}\n${error.hint}`,
    ...(snapshot ? renderSnapshot(snapshot, isFull) : []),
    output &&
      `\n${paint.strong("Answer")}\n${indent(isCut ? output.slice(0, OUTPUT_SHOWN) : output)}`,
    isCut && paint.faint("There is more: add --full"),
    next(nextStep(detail)),
  ];
}

function renderSnapshot({ instructions, parts }: RunRequest, isFull: boolean) {
  const fixed = { role: "instructions", title: null, source: null, text: instructions };
  const groups = {
    Selected: parts.filter(({ addedBy }) => addedBy === "person"),
    "Added by Countersign": [fixed, ...parts.filter(({ addedBy }) => addedBy === "system")],
  };
  return Object.entries(groups).flatMap(([heading, group]) => {
    const rows = table(
      group.map(({ role, title, source, text }) => [
        role,
        shortId(source ?? ""),
        formatBytes(Buffer.byteLength(text)),
        title ?? (isFull ? "" : text.slice(0, 60)),
      ]),
    );
    const lines = group.flatMap(({ text }, index) => [
      `  ${rows[index]}`,
      isFull && indent(text, "    "),
    ]);
    return group.length > 0 ? [`\n${paint.strong(heading)}`, ...lines] : [];
  });
}

function nextStep({ runId, status, made, runner }: RunSummary): string {
  if (status === "running") return `run cancel ${shortId(runId)}`;
  if (made.proposalId) return `show ${shortId(made.proposalId)}`;
  return `runner show ${shortId(runner.revision)}`;
}
