import { ID_PATTERN } from "../../base/ids.ts";
import { type Lines, next, paint, plural } from "../../base/terminal.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import { questionKeys } from "./answers.ts";
import type { brief } from "./brief.ts";
import { named, oneLine, QUOTING_NOTICE, quoted } from "./quoting.ts";

type Brief = ResultOf<typeof brief>;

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
    answers.fresh_sources.length > 0 &&
      paint.faint(`Fresh sources: ${answers.fresh_sources.map(named).join(", ")}`),
    ...answered.flatMap((key) => {
      const { question, statements, gaps } = answers[key];
      return [
        `\n${paint.accent(question)}`,
        ...firstOf(statements.map((each) => statementLines(each, key === "current_state"))),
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
function nextStep({
  answerability,
  caveats,
  fresh_sources,
  what_changed_recently: changed,
}: Brief): string {
  const anyIs = (status: string) =>
    changed.statements.some(({ text }) => text.startsWith(`(${status})`));
  if (anyIs("pending approval")) return "inbox";
  if (anyIs("unreviewed")) return "state review";
  if (answerability.status !== "not_ready") return "context";
  return caveats.length + fresh_sources.length === 0
    ? "source add git"
    : 'remember "a fact that agents should know"';
}

/** Refs are listed once, where a thing is first told. Hashes name nothing to a reader, and stay in --json. */
function statementLines(statement: Brief["evidence"]["statements"][number], isFirst: boolean) {
  const { about, text, evidence, refersTo } = statement;
  const refs = isFirst ? evidence.filter((ref) => ref !== about && !ID_PATTERN.test(ref)) : [];
  const sources = refs.length > 0 ? paint.faint(` [${refs.map(named).join(", ")}]`) : "";
  const line = statement.quoted ? quoted(oneLine(text)).join("") : `  - ${oneLine(text)}`;
  return [line + sources, ...quoted(oneLine(refersTo)).map((quote) => `  ${quote}`)].join("\n");
}

function firstOf(lines: string[]): Lines {
  const more = lines.length - SHOWN;
  return [...lines.slice(0, SHOWN), more > 0 && paint.faint(`  … and ${more} more in --json`)];
}
