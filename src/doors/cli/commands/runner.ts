import type { Command } from "@commander-js/extra-typings";
import { shortId } from "../../../base/ids.ts";
import { addRunner, removeRunner } from "../../../runners/add.ts";
import { cancelRun } from "../../../runners/cancel.ts";
import { listRunners, showRunner } from "../../../runners/runners.ts";
import { listRuns, showRun } from "../../../runners/runs.ts";
import { command, type Declare, seconds, wholeNumber } from "../command.ts";
import { reach, renderRun, renderRunner, renderRuns, runStatus, whatRuns } from "../render/run.ts";
import type { Session } from "../session.ts";
import { next, paint, table } from "../terminal.ts";

export default ((program, session) => {
  runnerCommands(
    command(program, "runner", "Add and list the models and programs that propose", "runner list"),
    session,
  );
  runCommands(command(program, "run", "List, read and cancel runs", "run list"), session);
}) satisfies Declare;

function runnerCommands(parent: Command, session: Session): void {
  const add = command(
    parent,
    "add <name> [command...]",
    addRunner.summary,
    "runner add claude --anthropic --model claude-sonnet-5-5",
    "runner add llama --url http://localhost:11434/v1 --model llama3.2",
    "runner add agent --pipe --remote -- claude -p",
    "runner add mine -- node my-runner.js",
  )
    .option("--model <id>", "the model's name at its endpoint")
    .option("--anthropic", "use Anthropic's API, with the key in ANTHROPIC_API_KEY")
    .option("--url <url>", "the endpoint; OpenAI-compatible unless --anthropic is given")
    .option("--key-env <name>", "the environment variable that holds the key")
    .option("--max-output-tokens <n>", "the longest answer", wholeNumber)
    .option("--pipe", "the command reads a prompt and prints the answer, with no protocol")
    .option("--remote", "it passes its input on to another machine")
    .option("--timeout <seconds>", "stop a run after this long (default: 600)", seconds);
  add.action(async (name, words, flags) => {
    const { anthropic, pipe, model, url, keyEnv, maxOutputTokens, remote, timeout } = flags;
    const isProgram = words.length > 0;
    const isModel = [anthropic, model, url, keyEnv, maxOutputTokens].some(Boolean);
    if (isProgram === isModel || (isModel && (pipe || !model || !(anthropic || url)))) {
      add.error("Give either --model with --anthropic or --url, or a command after --.");
    }
    const modelKind = anthropic ? "anthropic" : "openai-compatible";
    const programKind = pipe ? "command" : "process";
    const added = await session.run(addRunner, {
      name,
      remote,
      timeoutSeconds: timeout,
      ...(isModel
        ? { kind: modelKind, model, url, keyVariable: keyEnv, maxOutputTokens }
        : { kind: programKind, command: words }),
    });
    session.print(added, ({ name, revision, remote, declaration }) => [
      `Runner ${paint.strong(name)} is at revision ${shortId(revision)}: ${whatRuns(declaration)}`,
      remote && `It is ${reach(remote)}: what a run is given leaves this machine.`,
      !remote && isProgram && "It counts as local. If it calls a service, add it with --remote.",
      next(`doc run <file-or-doc> -m "…" --runner ${name}`),
    ]);
  });

  command(parent, "list", listRunners.summary, "runner list").action(async () => {
    session.print(await session.run(listRunners, {}), ({ runners, problems }) => [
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
    ]);
  });

  command(parent, "show <name-or-revision>", showRunner.summary, "runner show claude").action(
    async (runner) => session.print(await session.run(showRunner, { runner }), renderRunner),
  );

  command(parent, "remove <name>", removeRunner.summary, "runner remove claude").action(
    async (name) => {
      session.print(await session.run(removeRunner, { name }), (removed) => [
        `Removed ${removed.name}. Its revisions and runs stay in the ledger.`,
        next("runner list"),
      ]);
    },
  );
}

function runCommands(parent: Command, session: Session): void {
  command(parent, "list", listRuns.summary, "run list --about 7c2e")
    .option("--about <id>", "only those on one document or record")
    .option("--limit <n>", "how many to list", wholeNumber)
    .option("--before <next>", "go on from an earlier page", wholeNumber)
    .action(async (options) => {
      session.print(await session.run(listRuns, options), ({ runs: page, next: more }) => [
        ...(page.length > 0 ? renderRuns(page) : ["There are no runs."]),
        more !== null && paint.faint(`There are more: add --before ${more}`),
        next(page[0] ? `run show ${shortId(page[0].runId)}` : 'doc run <doc> -m "…"'),
      ]);
    });

  command(parent, "show <run>", showRun.summary, "run show 5b1e --full")
    .option("--full", "print every part of the input, and the whole answer")
    .action(async (id, { full = false }) => {
      session.print(await session.run(showRun, { run: id }), (detail) => renderRun(detail, full));
    });

  command(parent, "cancel <run>", cancelRun.summary, "run cancel 5b1e").action(async (id) => {
    session.print(await session.run(cancelRun, { run: id }), (ended) => [
      ended.status === "cancelled"
        ? `Run ${shortId(ended.runId)} is cancelled.`
        : `Run ${shortId(ended.runId)} was already over: ${runStatus(ended)}.`,
      next(`run show ${shortId(ended.runId)}`),
    ]);
  });
}
