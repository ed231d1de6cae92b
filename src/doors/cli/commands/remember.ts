import { shortId } from "../../../base/ids.ts";
import { placeOf } from "../../../kinds/facts/citation.ts";
import type { FactSummary } from "../../../kinds/facts/describe.ts";
import { acceptFact, compareFact, listFacts, retireFact } from "../../../kinds/facts/facts.ts";
import { remember } from "../../../kinds/facts/remember.ts";
import type { Proposed } from "../../../review/schema.ts";
import { isUndecided } from "../../../review/settle.ts";
import { command, type Declare, repeated, wholeNumber } from "../command.ts";
import { statusWords } from "../render/status.ts";
import { indent, next, paint, table } from "../terminal.ts";

export default ((program, session) => {
  const example = 'remember "Payments retry three times" --cite src/pay.ts:10-24';
  command(program, "remember <text>", remember.summary, example)
    .option(
      "--cite <path[:n-m]>",
      "code that shows it; the fact returns when that changes",
      repeated,
    )
    .option("--path <path>", "a file or folder that it concerns, as a standing rule does", repeated)
    .option("--evidence <id>", "an event, comment or source event that shows it", repeated)
    .option("--replaces <fact>", "a fact that accepting this one retires")
    .option("--revises <proposal>", "the proposal that this is the next round of")
    .action(async (text, { path, ...flags }) => {
      const input = { ...flags, paths: path, text: await session.text(text) };
      session.print(await session.run(remember, input), (made) => [
        `${made.unchanged ? "Already proposed" : "Proposed"} as ${shortId(made.proposalId)} (${statusWords(made.status)}): ${made.title}`,
        ...similarLines(made.similar),
        nextStep(made),
      ]);
    });

  const fact = command(program, "fact", "List, compare, replace and retire facts", "fact list");

  command(fact, "list", listFacts.summary, "fact list")
    .option("--limit <n>", "how many to list", wholeNumber)
    .option("--after <next>", "go on from an earlier page")
    .action(async (options) => {
      session.print(await session.run(listFacts, options), ({ facts, next: more }) => [
        ...table(facts.map(row)),
        more !== null && paint.faint(`There are more: add --after ${more}`),
        facts.some(({ stale }) => stale?.proposalId) && next("inbox"),
        facts.length === 0 && `No fact is in use.\n${next('remember "…"')}`,
      ]);
    });

  command(fact, "compare <proposal>", compareFact.summary, "fact compare 3f9a").action(
    async (proposal) => {
      session.print(await session.run(compareFact, { proposal }), (shown) => [
        paint.strong(shown.fact.text),
        shown.acceptedAs && `Accepted as: ${shown.acceptedAs.text}`,
        shown.before?.stale && paint.warning(shown.before.stale.reason),
        ...citedLines("Was", shown.before),
        ...citedLines(shown.before ? "Now" : "Cites", shown.fact),
        ...similarLines(shown.similar),
        isUndecided(shown.status) && next(acceptance(shown)),
      ]);
    },
  );

  command(fact, "accept <revision>", acceptFact.summary, "fact accept 91d0 --replaces fact.5c1e")
    .option("--replaces <fact...>", "the facts to retire")
    .option("--text <text>", "your wording, in place of the proposed one")
    .option("-m, --message <text>", "the reason")
    .action(async (revision, { replaces, text, message }) => {
      const input = {
        revision,
        replaces,
        text: await session.text(text),
        message: await session.text(message),
      };
      session.print(await session.run(acceptFact, input), ({ revisionId }) => [
        `Accepted ${shortId(revisionId)}${text ? " in your words" : ""}${replaces ? ` in place of ${replaces.join(", ")}` : ""}.`,
        next("inbox"),
      ]);
    });

  command(fact, "retire <fact>", retireFact.summary, 'fact retire fact.5c1e -m "No longer so"')
    .option("-m, --message <text>", "the reason")
    .action(async (id, { message }) => {
      const input = { fact: id, message: await session.text(message) };
      session.print(await session.run(retireFact, input), ({ factId }) => [
        `Retired ${factId}.`,
        next("fact list"),
      ]);
    });
}) satisfies Declare;

function row({ id, text, citations, stale }: FactSummary): string[] {
  const cited = citations.length > 0 ? paint.faint(`  ${citations.map(placeOf).join(", ")}`) : "";
  return [id, stale ? paint.warning("stale") : "", text + cited];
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
