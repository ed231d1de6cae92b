import { posix } from "node:path";
import { findBlock } from "./block.ts";
import { type FrontMatter, readFrontMatter } from "./front-matter.ts";
import { readMarkdown, type Statement } from "./markdown.ts";
import type { Origin } from "./origins.ts";

export interface Rule extends Omit<Statement, "heading"> {
  origin: Origin;
}

/** These apply to the folder that they are in. */
const OF_A_FOLDER = /(^|\/)((agents|claude|gemini)\.md|\.(cursor|windsurf|cline)rules)$/i;
/** A client loads these only where their front matter says when. */
const CONDITIONAL = /\.(mdc|instructions\.md)$/i;
const CLIENT_FOLDER = /(^|\/)\.(cursor|claude|github)\//;
const NOT_IN_FORCE = /^\W*(superseded|superceded|deprecated|rejected|proposed|draft|withdrawn)/i;
const EVERYTHING = ["*", "**", "**/*"];

export function isNamedAsRules(path: string): boolean {
  const isInRulesFolder = /(^|\/)(\.\w+\/rules\/.+|copilot-instructions)\.md$/i.test(path);
  return isInRulesFolder || OF_A_FOLDER.test(path) || CONDITIONAL.test(path);
}

/** `path` is from the project's root. Only a decision record is read where `onlyRecord` is set. */
export function readRuleFile(
  path: string,
  given: readonly string[],
  onlyRecord: boolean,
): { rules: Rule[]; skipped?: string } {
  // The parser would count more lines than a citation does.
  if (given.some((line) => line.includes("\r"))) {
    return { rules: [], skipped: "it has lines that end in CR alone; save it with LF or CRLF" };
  }
  const lines = given.map((line) => line.replaceAll("\u00A0", " "));
  const matter = readFrontMatter(lines);
  const body = withoutExported(path, lines).fill("", 0, matter.length);
  const { statements, record } = readMarkdown(body, !isNamedAsRules(path));
  if (onlyRecord && (!record || /template/i.test(posix.basename(path)))) {
    return { rules: [], skipped: "it is neither a rule file nor a decision record" };
  }
  const [, status] = (record && NOT_IN_FORCE.exec(matter.status ?? record.status ?? "")) ?? [];
  if (status) return { rules: [], skipped: `its status is ${status.toLowerCase()}` };

  const patterns = patternsFor(path, matter);
  const isOnRequest = CONDITIONAL.test(path) && !matter.alwaysApply && matter.patterns.length === 0;
  const rules = statements.map(({ heading, ...statement }) => ({
    ...statement,
    origin: {
      path,
      ...(heading && { heading }),
      ...(patterns.length > 0 && { patterns }),
      ...(isOnRequest && { on_request: true }),
    },
  }));
  return { rules, ...(rules.length === 0 && { skipped: "it states no rule" }) };
}

function withoutExported(path: string, lines: readonly string[]): string[] {
  const text = lines.join("\n");
  const { start = 0, end = 0 } = findBlock(path, text) ?? {};
  const blanked = text.slice(start, end).replace(/[^\n]/g, "");
  return (text.slice(0, start) + blanked + text.slice(end)).split("\n");
}

/** From the project's root. Those of a nested file start from the folder that it belongs to. */
function patternsFor(path: string, { patterns, alwaysApply }: FrontMatter): string[] {
  const at = (CLIENT_FOLDER.exec(path) ?? OF_A_FOLDER.exec(path))?.index;
  const folder = path.slice(0, at ?? 0).replace(/[()[\]{}*?!]/g, "\\$&");
  const isWhole =
    alwaysApply || patterns.length === 0 || patterns.some((each) => EVERYTHING.includes(each));
  if (isWhole) return folder ? [`${folder}/**`] : [];
  return patterns.map((pattern) => {
    const whole = pattern.replace(/\/$/, "/**");
    if (!folder || whole.startsWith(`${folder}/`)) return whole;
    return `${folder}/${whole.includes("/") ? "" : "**/"}${whole}`;
  });
}
