import { shortId } from "../../base/ids.ts";
import { indent, type Lines, next, nextPage, paint, table } from "../../base/terminal.ts";
import { printProposal } from "../../review/commands/print.ts";
import { statusWords } from "../../review/commands/words.ts";
import { command } from "../../store/workspace/command.ts";
import { log } from "./log.ts";
import { renderEvent, renderEvents } from "./print.ts";
import { search } from "./search.ts";
import { show } from "./show.ts";

export default [
  command("show <id>", show, {
    example: "3f9a",
    async run(session, input) {
      const shown = await session.run(show, input);
      if (shown.object === "proposal") {
        await printProposal(session, shown);
        if (shown.next)
          session.note(
            `It has earlier comments: countersign show ${shortId(shown.id)} --before ${shown.next}`,
          );
        return;
      }
      if (shown.object === "event") return session.print(shown, renderEvent);
      await session.print(shown, ({ kind, id, heads, events }) => [
        `${paint.accent(kind ?? "subject")} ${shortId(id)}`,
        ...heads.map(
          (head) => `\n${paint.strong(`Version ${shortId(head.id)}`)}\n${indent(head.text)}`,
        ),
        "",
        ...renderEvents(events),
      ]);
    },
  }),

  command("log", log, {
    example: "--type decision --since 2026-01-31",
    print: ({ events, next: more }) => [...renderEvents(events), ...footer(events, more)],
  }),

  command("search <text...>", search, {
    example: '"retry limit"',
    print: ({ results, next: more }) => [
      ...table(
        results.map(({ id, kind, title, excerpt, proposal }) => [
          shortId(id),
          paint.accent(kind),
          proposal ? statusWords(proposal.status) : "",
          (proposal && kind !== "proposal"
            ? `${paint.faint(`${proposal.title ?? shortId(proposal.id)}:`)} `
            : "") + (excerpt || title),
        ]),
      ),
      ...footer(results, more),
    ],
  }),
];

function footer([first]: { id: string }[], more: number | null): Lines {
  return first
    ? [nextPage("--before", more), next(`show ${shortId(first.id)}`)]
    : ["Nothing matches."];
}
