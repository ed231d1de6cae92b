import { Option } from "@commander-js/extra-typings";
import type * as z from "zod";
import { shortId } from "../../../base/ids.ts";
import { limits } from "../../../base/limits.ts";
import { inbox, type ListedItem } from "../../../review/inbox.ts";
import { status } from "../../../review/schema.ts";
import { withdrawEach } from "../../../review/withdraw-each.ts";
import { command, type Declare, wholeNumber } from "../command.ts";
import { sizeWords, statusWords } from "../render/status.ts";
import type { Session } from "../session.ts";
import { age, next, paint, plural, table } from "../terminal.ts";

export default ((program, session) => {
  command(program, "inbox [words...]", inbox.summary, "inbox")
    .option("--all", "every proposal, newest first")
    .addOption(new Option("--kind <kind>", "only these").choices(["code", "document", "state"]))
    .option("--agent <name>", "only those of this author")
    .option("--branch <name>", "only those from this branch")
    .addOption(new Option("--status <status>", "only these, newest first").choices(status.options))
    .option("--group", "under each agent and its worktree")
    .option("--drop-overtaken", "withdraw every proposal whose base has moved on")
    .option("--limit <n>", "how many to list", wholeNumber)
    .option("--after <next>", "go on from an earlier page")
    .action(async (words, { group, dropOvertaken, ...flags }) => {
      const range = { ...flags, words: words.join(" ") };
      const { kind, agent, branch } = range;
      const filter = { kind, agent, branch, words: range.words, status: range.status };
      if (dropOvertaken) return drop(session, filter);
      const nothing = Object.values(filter).some(Boolean)
        ? `Nothing matches.\n${next("inbox --all")}`
        : `Nothing is waiting.\n${next("propose")}`;
      session.print(await session.run(inbox, range), ({ items, next: more }) => [
        ...(group ? grouped(items) : table(items.map((item) => row(item, item.actor)))),
        more !== null && paint.faint(`There are more: add --after ${more}`),
        items.some(({ overtaken }) => overtaken) &&
          paint.faint("What is overtaken can no longer be accepted: add --drop-overtaken"),
        items[0] ? next(`show ${shortId(items[0].id)}`) : nothing,
      ]);
    });
}) satisfies Declare;

async function drop(session: Session, filter: z.input<typeof inbox.input>): Promise<void> {
  const revisions: string[] = [];
  let after: string | undefined;
  do {
    const page = await session.run(inbox, { ...filter, after });
    revisions.push(...page.items.flatMap((item) => (item.overtaken ? item.revisionId : [])));
    after = page.next ?? undefined;
  } while (after && revisions.length < limits.pageItems);

  const input = { revisions: revisions.slice(0, limits.pageItems), message: "Its base moved on." };
  const result = revisions.length > 0 ? await session.run(withdrawEach, input) : { results: [] };
  if (result.results.some(({ error }) => error)) process.exitCode = 1;
  session.print(result, ({ results }) => [
    `Withdrew ${plural(results.filter(({ error }) => !error).length, "overtaken proposal")}.`,
    ...results.map(({ error }) => error && `${paint.bad("Kept:")} ${error.message}`),
    next("inbox"),
  ]);
}

/** A group stands where its first item would. */
function grouped(items: ListedItem[]): string[] {
  const lines = table(items.map((item) => row(item)));
  const groups = new Map<string, string[]>();
  for (const [index, { actor, origin }] of items.entries()) {
    const heading = origin ? `${actor}, ${origin}` : actor;
    groups.set(heading, [...(groups.get(heading) ?? []), `  ${lines[index]}`]);
  }
  return [...groups].flatMap(([heading, rows]) => [paint.strong(heading), ...rows]);
}

function row(item: ListedItem, actor?: string): string[] {
  const notes = [
    item.blocked.length > 0 && "blocks an agent",
    item.overtaken && "overtaken",
    item.openQuestions > 0 && plural(item.openQuestions, "question"),
  ].filter(Boolean);
  return [
    shortId(item.id),
    statusWords(item.status),
    item.kind,
    paint.faint(age(item.occurredAt)),
    ...(actor ? [paint.faint(actor)] : []),
    sizeWords(item.size),
    notes.length > 0 ? paint.warning(notes.join(", ")) : "",
    item.title,
  ];
}
