import type { Command } from "@commander-js/extra-typings";
import type * as z from "zod";
import { shortId } from "../../../base/ids.ts";
import { formatBytes } from "../../../base/limits.ts";
import { check } from "../../../kinds/code/check.ts";
import { isTooLarge } from "../../../kinds/code/patch.ts";
import { propose } from "../../../kinds/code/propose.ts";
import type { FileChange } from "../../../kinds/code/schema.ts";
import { applySuggestion } from "../../../kinds/code/suggestion.ts";
import { command, type Declare } from "../command.ts";
import { renderRejections } from "../render/proposal.ts";
import { sizeWords, statusWords } from "../render/status.ts";
import type { Session } from "../session.ts";
import { type Lines, next, paint, plural, table } from "../terminal.ts";

const LISTED_FILES = 30;

export default ((program, session) => {
  withProposeFlags(
    command(program, "propose", propose.summary, 'propose -m "Cap the retries" -- src'),
  ).action(async (paths, flags) => {
    session.print(await proposeFromFlags(session, paths, flags), renderProposed);
  });

  command(program, "check <proposal> <command...>", check.summary, "check 3f9a -- npm test")
    .usage("[options] <proposal> -- <command...>")
    .option("--name <name>", "what is checked; by default, the command")
    .action(async (proposal, words, { name }) => {
      session.untilStopped();
      session.print(await session.run(check, { proposal, command: words, name }), renderChecked);
    });

  command(program, "apply <comment>", applySuggestion.summary, "apply 7c21").action(
    async (comment) => {
      session.print(
        await session.run(applySuggestion, { comment }),
        ({ applied, path, lines, proposalId }) => [
          applied
            ? `Applied the suggestion at ${path}:${lines.start}.`
            : `${path}:${lines.start} has the suggested text already.`,
          next(`propose --revises ${shortId(proposalId)}`),
        ],
      );
    },
  );
}) satisfies Declare;

/** The arguments of every command that proposes code. */
export function withProposeFlags(declared: Command) {
  return declared
    .argument("[paths...]", "only these files and folders")
    .option("-m, --message <title>", "the title; further lines become the description")
    .option("--description <text>", "what and why, in Markdown; - reads standard input")
    .option("--base <ref>", "everything since the work left this commit or branch")
    .option("--staged", "the index instead of the working tree")
    .option("--range <a..b>", "commits instead of the working tree")
    .option("--revises <proposal>", "make the next revision of this proposal")
    .option("--new", "start a proposal even where one could be revised")
    .option("--evidence <id...>", "events that the change rests on");
}

export async function proposeFromFlags(
  session: Session,
  paths: string[],
  { message, ...flags }: ReturnType<ReturnType<typeof withProposeFlags>["opts"]>,
) {
  const [title, ...body] = (await session.text(message))?.trim().split(/\r?\n/) ?? [];
  const parts = [body.join("\n").trim(), await session.text(flags.description)];
  const description = parts.filter(Boolean).join("\n\n") || undefined;
  return session.run(propose, { ...flags, paths, title, description });
}

function renderProposed(result: z.output<typeof propose.output>): Lines {
  const { title, revisionNumber, status, unchanged, files } = result;
  const id = shortId(result.proposalId);
  const verb = unchanged ? "Already proposed as" : revisionNumber > 1 ? "Revised" : "Proposed";
  const base = result.baseCommit?.slice(0, 7) ?? "an empty base";
  return [
    `${verb} ${paint.accent(id)}: ${paint.strong(title)}`,
    `Revision ${revisionNumber} (${shortId(result.revisionId)}) against ${base}, ${statusWords(status)}\n`,
    ...table(files.slice(0, LISTED_FILES).map(fileRow)).map((row) => `  ${row}`),
    files.length > LISTED_FILES && `  and ${plural(files.length - LISTED_FILES, "more file")}`,
    ...renderRejections(result.earlierRejections),
    next(`${status === "open" ? "wait" : "show"} ${id}`),
  ];
}

function fileRow(file: FileChange): string[] {
  const { path, oldPath, status, binary, additions, deletions } = file;
  const bytes = `${isTooLarge(file) ? "too large" : "binary"}, ${formatBytes((file.after ?? file.before)?.size ?? 0)}`;
  const size = binary ? paint.faint(bytes) : sizeWords({ additions, deletions });
  return [status, size, oldPath ? `${oldPath} → ${path}` : path];
}

function renderChecked(result: z.output<typeof check.output>): Lines {
  const { checkId, proposalId, revisionId, exitCode, durationMs, observed, note } = result;
  const verdict =
    exitCode === 0 ? paint.good("passed") : paint.bad(`failed with exit code ${exitCode}`);
  return [
    `Check ${shortId(checkId)} ${verdict} in ${((durationMs ?? 0) / 1000).toFixed(1)} s.`,
    observed
      ? `It was observed on revision ${shortId(revisionId)}.`
      : `${paint.warning("It counts as reported, not observed.")} ${note}`,
    next(`show ${shortId(proposalId)}`),
  ];
}
