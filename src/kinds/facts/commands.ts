import * as z from "zod";
import { shortId } from "../../base/ids.ts";
import { indent, next, nextPage, paint, plural, table } from "../../base/terminal.ts";
import { renderRelated } from "../../review/commands/print.ts";
import { statusWords } from "../../review/commands/words.ts";
import { placeOf } from "../../review/lines.ts";
import type { Proposed } from "../../review/schema.ts";
import { isUndecided } from "../../review/settle.ts";
import { command, group } from "../../store/workspace/command.ts";
import type { FactSummary } from "./describe.ts";
import { acceptFact, compareFact, markAlways } from "./facts.ts";
import { type ListedFact, listFacts } from "./list.ts";
import { remember } from "./remember.ts";
import { ruleCommands } from "./rules/commands.ts";
import { listDuplicates, mergeFacts, retireFact, retireFacts } from "./tidy.ts";

export default [
  command("remember <text>", remember, {
    example: '"Payments retry three times" --cite src/pay.ts:10-24',
    flags: { cite: "--cite <path[:n-m]>", paths: "--path <path>", evidence: "--evidence <id>" },
    stdin: ["text"],
    print: (made) => [
      `${made.unchanged ? "Already proposed" : "Proposed"} as ${shortId(made.proposalId)} (${statusWords(made.status)}): ${made.title}`,
      ...renderRelated(made, made.similar),
      ...similarLines(made.similar),
      nextStep(made),
    ],
  }),

  group("fact", "List, import, export, merge and retire facts"),

  command("fact list", listFacts, {
    print: ({ facts, next: more }) => [
      ...table(facts.map(listedRow)),
      nextPage("--after", more),
      facts.some(({ stale }) => stale?.proposalId) && next("inbox"),
      facts.length === 0 && `No fact is in use.\n${next('remember "…"')}`,
    ],
  }),

  command("fact compare <proposal>", compareFact, {
    example: "3f9a",
    print: (shown) => [
      shown.fact.heading,
      paint.strong(shown.fact.text),
      shown.fact.patterns && `Applies to ${shown.fact.patterns.join(", ")}`,
      shown.acceptedAs && `Accepted as: ${shown.acceptedAs.text}`,
      shown.before?.stale && paint.warning(shown.before.stale.reason),
      ...citedLines("Was", shown.before),
      ...citedLines(shown.before ? "Now" : "Cites", shown.fact),
      ...(shown.comments ?? []).flatMap(({ proposalId, path, lines, quote, body }) => [
        `\nSaid on ${shortId(proposalId)}${path ? ` at ${paint.accent(placeOf({ path, lines }))}` : ""}`,
        quote && indent(quote, "  | "),
        indent(body),
      ]),
      ...similarLines(shown.similar),
      isUndecided(shown.status) && next(acceptance(shown)),
    ],
  }),

  command("fact accept <revision>", acceptFact, {
    example: "91d0 --replaces fact.5c1e",
    omit: ["value", "overturn", "readAll"],
    stdin: ["text"],
    print: ({ revisionId }, { text, replaces }) => [
      `Accepted ${shortId(revisionId)}${text ? " in your words" : ""}${replaces ? ` in place of ${replaces.join(", ")}` : ""}.`,
      next("inbox"),
    ],
  }),

  command("fact always <fact>", markAlways, {
    example: "fact.5c1e",
    print: ({ factId, always }) => [
      always ? `${factId} is always told.` : `${factId} is told where it ranks.`,
      next("fact list"),
    ],
  }),

  command("fact retire <fact...>", retireFact, {
    summary: "Stop serving a fact, or several; their history stays",
    example: 'fact.5c1e -m "No longer so"',
    also: [retireFacts],
    add: { fact: z.array(z.string()) },
    async run(session, { fact: facts, message }) {
      const [fact] = facts;
      if (fact && facts.length === 1) return session.run(retireFact, { fact, message });
      const result = await session.run(retireFacts, { facts, message });
      return session.print(result, ({ retired }) => [
        `Retired ${plural(retired, "fact")}.`,
        next("fact list"),
      ]);
    },
    print: ({ factId }) => [`Retired ${factId}.`, next("fact list")],
  }),

  command("fact duplicates", listDuplicates, {
    print: ({ groups, next: more }) => [
      ...groups.map(
        (facts) =>
          `${table(facts.map(listedRow)).join("\n")}\n${next(`fact merge ${facts.map(({ id }) => id).join(" ")}`)}\n`,
      ),
      groups.length === 0 && "No two of these facts say much the same.",
      nextPage("--after", more),
    ],
  }),

  command("fact merge <keep> <facts...>", mergeFacts, {
    example: "fact.5c1e fact.62b0",
    print: ({ factId }, { facts }) => [
      `${factId} stands in place of ${facts.join(", ")}.`,
      next("fact list"),
    ],
  }),

  ...ruleCommands,
];

function listedRow(fact: ListedFact): string[] {
  const told = fact.lastTold ? `told ${fact.lastTold.slice(0, 10)}` : "never told";
  return row(fact).toSpliced(1, 0, paint.faint(told));
}

function row({
  id,
  text,
  heading,
  patterns = [],
  citations,
  always,
  stale,
}: FactSummary): string[] {
  const places = [...patterns, ...citations.map(placeOf)];
  const cited = places.length > 0 ? paint.faint(`  ${places.join(", ")}`) : "";
  const marks = [always && "always", stale && paint.warning("stale")];
  return [id, marks.filter(Boolean).join(", "), (heading ? `${heading}: ${text}` : text) + cited];
}

function similarLines(similar: FactSummary[]): string[] {
  if (similar.length === 0) return [];
  return [`\n${paint.strong("Similar facts")}`, indent(table(similar.map(row)).join("\n"))];
}

function citedLines(heading: string, fact: FactSummary | null): string[] {
  return (fact?.citations ?? []).map(({ quote, ...place }) =>
    quote === null
      ? `\nConcerns ${paint.accent(place.path)}`
      : `\n${heading} ${paint.accent(placeOf(place))}\n${indent(quote, "  | ")}`,
  );
}

function nextStep({ status, proposalId }: Proposed): string {
  return next(isUndecided(status) ? `fact compare ${shortId(proposalId)}` : "fact list");
}

function acceptance({
  revisionId,
  similar: [alike],
}: {
  revisionId: string;
  similar: FactSummary[];
}) {
  const plain = `accept ${shortId(revisionId)}`;
  return alike ? `${plain}\n  or: countersign fact ${plain} --replaces ${alike.id}` : plain;
}
