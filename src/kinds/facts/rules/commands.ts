import { shortId } from "../../../base/ids.ts";
import { limits } from "../../../base/limits.ts";
import { indent, next, paint, plural, shellWord, table } from "../../../base/terminal.ts";
import { statusWords } from "../../../review/commands/words.ts";
import { decideEach } from "../../../review/decide-each.ts";
import { requirePerson } from "../../../store/workspace/actor.ts";
import { command, optional, type Session } from "../../../store/workspace/command.ts";
import type { ResultOf } from "../../../store/workspace/operation.ts";
import { exportFacts } from "./export.ts";
import { importFacts } from "./import.ts";

type Imported = ResultOf<typeof importFacts>;

export const ruleCommands = [
  command("fact import <paths...>", importFacts, {
    example: ["AGENTS.md .cursor/rules docs/decisions", "AGENTS.md --accept"],
    also: [decideEach],
    add: { accept: optional.boolean("List their rules that wait, and accept them together") },
    async run(session, { paths, accept }) {
      if (accept) requirePerson(await session.caller());
      const imported = await session.run(importFacts, { paths });
      return accept && waitingIn(imported).length > 0 ? acceptAll(session, imported) : imported;
    },
    print: (imported, { paths }) => [
      ...imported.files.flatMap(fileLines),
      imported.files.length === 0 && "No rule file or decision record was found.",
      next(
        waitingIn(imported).length > 0
          ? `fact import ${paths.map(shellWord).join(" ")} --accept`
          : "fact list",
      ),
    ],
  }),

  command("fact export [path]", exportFacts, {
    example: ["", "CLAUDE.md"],
    print: ({ path, exported, unsettled, changed }) => [
      `${changed ? "Wrote" : "Nothing changed:"} ${plural(exported, "rule")} in the block of ${path}.`,
      unsettled > 0 && `Left out ${unsettled} that are stale or disputed.\n${next("fact list")}`,
    ],
  }),
];

function fileLines({ path, rules, skipped }: Imported["files"][number]): string[] {
  if (skipped) return [paint.faint(`${path}: skipped, since ${skipped}.`)];
  const added = rules.filter(({ isNew }) => isNew).length;
  const rows = rules
    .filter(({ isNew, revisionId, status }) => isNew || (revisionId && status === "open"))
    .map(({ revisionId, status, heading, text }) => [
      shortId(revisionId ?? ""),
      status ? statusWords(status) : "",
      heading ? `${paint.faint(`${heading}:`)} ${text}` : text,
    ]);
  const summary = `${paint.strong(path)}: ${plural(rules.length, "rule")}, ${added} new`;
  return [summary, ...table(rows).map((line) => indent(line))];
}

/** Each revision once, though several files may hold its rule. */
function waitingIn({ files }: Imported) {
  const open = files
    .flatMap(({ rules }) => rules)
    .flatMap(({ revisionId, status, heading, text }): [string, string][] =>
      revisionId && status === "open" ? [[revisionId, heading ? `${heading}: ${text}` : text]] : [],
    );
  return [...new Map(open)];
}

async function acceptAll(session: Session, imported: Imported): Promise<void> {
  const waiting = waitingIn(imported).slice(0, limits.pageItems);
  const revisions = waiting.map(([revision]) => revision);
  await session.confirm(
    table(waiting.map(([revision, text]) => [shortId(revision), text])),
    `Accept ${plural(revisions.length, "rule")}?`,
  );
  const result = await session.run(decideEach, { revisions, value: "accepted" });
  const refused = result.results.flatMap(({ revision, error }) =>
    error
      ? `${shortId(revision)}: ${paint.bad("not accepted")}. ${error.message} ${error.hint}`
      : [],
  );
  if (refused.length > 0) process.exitCode = 1;
  await session.print(result, () => [
    ...refused,
    `Accepted ${plural(revisions.length - refused.length, "rule")}.`,
    next("fact list"),
  ]);
}
