import { shortId } from "../../base/ids.ts";
import { indent, next, nextPage, paint, table } from "../../base/terminal.ts";
import { renderRelated } from "../../review/commands/print.ts";
import { statusWords } from "../../review/commands/words.ts";
import { placeOf } from "../../review/lines.ts";
import type { Proposed } from "../../review/schema.ts";
import { isUndecided } from "../../review/settle.ts";
import { command, group } from "../../store/workspace/command.ts";
import type { FactSummary } from "./describe.ts";
import { acceptFact, compareFact, listFacts, markAlways, retireFact } from "./facts.ts";
import { remember } from "./remember.ts";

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

  group("fact", "List, compare, replace and retire facts"),

  command("fact list", listFacts, {
    print: ({ facts, next: more }) => [
      ...table(facts.map(row)),
      nextPage("--after", more),
      facts.some(({ stale }) => stale?.proposalId) && next("inbox"),
      facts.length === 0 && `No fact is in use.\n${next('remember "…"')}`,
    ],
  }),

  command("fact compare <proposal>", compareFact, {
    example: "3f9a",
    print: (shown) => [
      paint.strong(shown.fact.text),
      shown.acceptedAs && `Accepted as: ${shown.acceptedAs.text}`,
      shown.before?.stale && paint.warning(shown.before.stale.reason),
      ...citedLines("Was", shown.before),
      ...citedLines(shown.before ? "Now" : "Cites", shown.fact),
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

  command("fact retire <fact>", retireFact, {
    example: 'fact.5c1e -m "No longer so"',
    print: ({ factId }) => [`Retired ${factId}.`, next("fact list")],
  }),
];

function row({ id, text, citations, always, stale }: FactSummary): string[] {
  const cited = citations.length > 0 ? paint.faint(`  ${citations.map(placeOf).join(", ")}`) : "";
  const marks = [always && "always", stale && paint.warning("stale")];
  return [id, marks.filter(Boolean).join(", "), text + cited];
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
