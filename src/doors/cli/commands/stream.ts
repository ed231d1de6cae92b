import { shortId } from "../../../base/ids.ts";
import { log } from "../../../evidence/stream/log.ts";
import { search } from "../../../evidence/stream/search.ts";
import { command, type Declare, wholeNumber } from "../command.ts";
import { renderEvents } from "../render/events.ts";
import { statusWords } from "../render/status.ts";
import { type Lines, next, paint, table } from "../terminal.ts";

export default ((program, session) => {
  command(program, "log", log.summary, "log --type decision --since 2026-01-31")
    .option("--type <type>", "a type, or its first part, such as comment")
    .option("--actor <actor>", "an actor, or a kind of actor, such as agent")
    .option("--subject <id>", "one proposal, document or record")
    .option("--since <time>", "from this date or time")
    .option("--until <time>", "up to this date or time")
    .option("--limit <n>", "how many to list", wholeNumber)
    .option("--before <next>", "go on from an earlier page", wholeNumber)
    .action(async (options) => {
      session.print(await session.run(log, options), ({ events, next: more }) => [
        ...renderEvents(events),
        ...footer(events, more),
      ]);
    });

  command(program, "search <text...>", search.summary, 'search "retry limit"')
    .option("--kind <kind>", "only results of one kind, such as comment")
    .option("--limit <n>", "how many to list", wholeNumber)
    .option("--before <next>", "go on from an earlier page", wholeNumber)
    .action(async (words, options) => {
      const result = await session.run(search, { ...options, text: words.join(" ") });
      session.print(result, ({ results, next: more }) => [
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
      ]);
    });
}) satisfies Declare;

function footer([first]: { id: string }[], more: number | null): Lines {
  if (!first) return ["Nothing matches."];
  return [
    more !== null && paint.faint(`There are more: add --before ${more}`),
    next(`show ${shortId(first.id)}`),
  ];
}
