import type * as z from "zod";
import { questionKeys } from "../../../agents/context/answers.ts";
import type { brief } from "../../../agents/context/brief.ts";
import { named, oneLine, QUOTING_NOTICE, quoted } from "../../../agents/context/quoting.ts";
import { shortId } from "../../../base/ids.ts";
import { type Lines, next, paint, plural } from "../terminal.ts";

type Brief = z.output<typeof brief.output>;

const SHOWN = 8;

export function renderBrief(answers: Brief): Lines {
  const { status, gap_count } = answers.answerability;
  const answered = questionKeys.filter(
    (key) => answers[key].statements.length + answers[key].gaps.length > 0,
  );
  const silent = questionKeys.filter((key) => !answered.includes(key));
  return [
    paint.strong(`Brief: ${status.replaceAll("_", " ")}, ${plural(gap_count, "gap")}`),
    paint.faint(QUOTING_NOTICE),
    ...answers.caveats.map((caveat) => paint.warning(oneLine(caveat))),
    ...answered.flatMap((key) => {
      const { question, statements, gaps } = answers[key];
      return [
        `\n${paint.accent(question)}`,
        ...firstOf(statements.map((each) => statementLine(each, key === "current_state"))),
        ...firstOf(gaps.map((gap) => `  ${paint.warning("Gap:")} ${oneLine(gap)}`)),
      ];
    }),
    silent.length > 0 &&
      paint.faint(
        `\nNothing is recorded on: ${silent.map((key) => answers[key].question).join(" ")}`,
      ),
    next(nextStep(answers)),
  ];
}

/** Whatever would make the next brief say more. */
function nextStep({ answerability, caveats, what_changed_recently: changed }: Brief): string {
  const anyIs = (status: string) =>
    changed.statements.some(({ text }) => text.startsWith(`(${status})`));
  if (anyIs("pending approval")) return "inbox";
  if (anyIs("unreviewed")) return "state review";
  if (answerability.status !== "not_ready") return "context";
  return caveats.length === 0 ? "source add git" : 'remember "a fact that agents should know"';
}

/** A thing's evidence is listed where it is first told, and later only its id. */
function statementLine(statement: Brief["evidence"]["statements"][number], isFirst: boolean) {
  const { about, text, quoted: isQuoted } = statement;
  const evidence = isFirst ? statement.evidence : [about];
  const sources = paint.faint(`[${evidence.map((ref) => named(shortId(ref))).join(", ")}]`);
  return `${isQuoted ? quoted(oneLine(text)).join("") : `  - ${oneLine(text)}`} ${sources}`;
}

function firstOf(lines: string[]): Lines {
  const more = lines.length - SHOWN;
  return [...lines.slice(0, SHOWN), more > 0 && paint.faint(`  … and ${more} more in --json`)];
}
