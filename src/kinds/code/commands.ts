import { shortId } from "../../base/ids.ts";
import { formatBytes } from "../../base/limits.ts";
import { type Lines, next, paint, plural, table } from "../../base/terminal.ts";
import { renderRelated } from "../../review/commands/print.ts";
import { sizeWords, statusWords } from "../../review/commands/words.ts";
import { command } from "../../store/workspace/command.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import { check } from "./check.ts";
import { isTooLarge } from "./patch.ts";
import type { propose } from "./propose.ts";
import type { proposeStack } from "./propose-stack.ts";
import type { FileChange } from "./schema.ts";
import { applySuggestion } from "./suggestion.ts";

const LISTED_FILES = 30;

export default [
  command("check <proposal> -- <command...>", check, {
    example: "3f9a -- npm test",
    notes: "Exits 1 if the command failed.",
    stoppable: true,
    failed: ({ exitCode }) => exitCode !== 0,
    print: renderChecked,
  }),

  command("apply <comment>", applySuggestion, {
    example: "7c21",
    print: ({ applied, path, lines, proposalId }) => [
      applied
        ? `Applied the suggestion at ${path}:${lines.start}.`
        : `${path}:${lines.start} has the suggested text already.`,
      next(`propose --revises ${shortId(proposalId)}`),
    ],
  }),
];

export function renderProposed(result: ResultOf<typeof propose>): Lines {
  const { title, revisionNumber, status, unchanged, files } = result;
  const id = shortId(result.proposalId);
  const verb = unchanged ? "Already proposed as" : revisionNumber > 1 ? "Revised" : "Proposed";
  const base = result.baseCommit?.slice(0, 7) ?? "an empty base";
  return [
    `${verb} ${paint.accent(id)}: ${paint.strong(title)}`,
    `Revision ${revisionNumber} (${shortId(result.revisionId)}) against ${base}, ${statusWords(status)}\n`,
    ...table(files.slice(0, LISTED_FILES).map(fileRow)).map((row) => `  ${row}`),
    files.length > LISTED_FILES && `  and ${plural(files.length - LISTED_FILES, "more file")}`,
    ...renderRelated(result),
    next(`${status === "open" ? "wait" : "show"} ${id}`),
  ];
}

export function renderStack({ proposals }: ResultOf<typeof proposeStack>): Lines {
  const rows = proposals.map(
    ({ proposalId, revisionNumber, unchanged, status, title, restsOn }) => [
      paint.accent(shortId(proposalId)),
      unchanged ? paint.faint("unchanged") : revisionNumber > 1 ? "revised" : "proposed",
      statusWords(status),
      restsOn ? paint.faint(`on ${shortId(restsOn)}`) : "",
      title,
    ],
  );
  const open = proposals.find(({ status }) => status === "open");
  return [
    ...table(rows),
    ...proposals.flatMap((each) => renderRelated(each)),
    next(open ? `wait ${shortId(open.proposalId)}` : "inbox --to-land"),
  ];
}

function fileRow(file: FileChange): string[] {
  const { path, oldPath, status, binary, additions, deletions } = file;
  const bytes = `${isTooLarge(file) ? "too large" : "binary"}, ${formatBytes((file.after ?? file.before)?.size ?? 0)}`;
  const size = binary ? paint.faint(bytes) : sizeWords({ additions, deletions });
  return [status, size, oldPath ? `${oldPath} → ${path}` : path];
}

function renderChecked(result: ResultOf<typeof check>): Lines {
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
