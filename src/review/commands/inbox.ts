import * as z from "zod";
import { unless } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { limits } from "../../base/limits.ts";
import { age, next, nextPage, paint, plural, table } from "../../base/terminal.ts";
import { command, optional, type Session } from "../../store/workspace/command.ts";
import { inbox, type ListedItem } from "../inbox.ts";
import { withdrawEach } from "../withdraw-each.ts";
import { sizeWords, statusWords } from "./words.ts";

export default [
  command("inbox [words...]", inbox, {
    also: [withdrawEach],
    add: {
      kind: z.enum(["code", "document", "state"]).optional().describe("Only these"),
      group: optional.boolean("Under each agent and its worktree"),
      dropOvertaken: optional.boolean("Withdraw every proposal whose base has moved on"),
    },
    async run(session, { group: _, dropOvertaken, ...input }) {
      if (dropOvertaken) return drop(session, filterOf(input));
      const result = await session.run(inbox, input);
      const isPlain =
        !session.flags.json &&
        !Object.values(input).some((value) => value && value !== input.limit);
      if (!isPlain || result.items.length > 0) return result;
      const accepted = await unless(
        ["SHALLOW_CLONE", "GIT_FAILED", "GIT_MISSING"],
        session.run(inbox, { toLand: true }),
      );
      if (!accepted?.items.length) return result;
      return session.print(accepted, ({ items }) => [
        "Nothing waits for a decision. These are accepted and have not landed:",
        ...table(items.map((item) => row(item, item.actor))),
        next("land --all"),
      ]);
    },
    print: ({ items, next: more }, given) => [
      ...(given.group ? grouped(items) : table(items.map((item) => row(item, item.actor)))),
      nextPage("--after", more),
      items.some(({ overtaken }) => overtaken) &&
        paint.faint("What is overtaken can no longer be accepted: add --drop-overtaken"),
      items[0]
        ? next(given.toLand ? "land --all" : `show ${shortId(items[0].revisionId)}`)
        : Object.values(filterOf(given)).some(Boolean)
          ? `Nothing matches.\n${next("inbox --all")}`
          : `Nothing is ${given.toLand ? "left to land" : "waiting"}.\n${next("propose")}`,
    ],
  }),
];

function filterOf({ kind, agent, branch, words, status }: z.input<typeof inbox.input>) {
  return { kind, agent, branch, words, status };
}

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
  await session.print(result, ({ results }) => [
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
    item.overlaps.length > 0 &&
      `same lines as ${item.overlaps.map(({ id }) => shortId(id)).join(" ")}`,
    item.openQuestions > 0 && plural(item.openQuestions, "question"),
  ].filter(Boolean);
  return [
    shortId(item.revisionId),
    statusWords(item.status),
    item.kind,
    paint.faint(age(item.occurredAt)),
    ...(actor ? [paint.faint(actor)] : []),
    sizeWords(item.size),
    notes.length > 0 ? paint.warning(notes.join(", ")) : "",
    item.title,
  ];
}
