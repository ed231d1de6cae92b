import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { formatBytes, limits, requireSize } from "../../base/limits.ts";
import type { Report } from "../../base/progress.ts";
import { lineRange } from "../../review/events.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";
import type { CodeTree } from "./code-tree.ts";
import { type Passage, passageAt, type Span, startsOf } from "./passage.ts";

const SEARCHED_PART = /^.{1,200}/u;

/** Beside the quote stands what is needed to know it again, and to tell it from its doubles. */
const citation = z.object({
  path: z.string(),
  lines: lineRange.optional(),
  quote: z.string(),
  above: z.array(z.string()).optional(),
  below: z.array(z.string()).optional(),
  occurrences: z.int().optional(),
  /** The other files that held the same lines, which it therefore cannot have moved to. */
  copies: z.array(z.string()).optional(),
  /** The `CodeTree` that it was made in. */
  checkout: z.string().optional(),
  branch: z.string().optional(),
  commit: z
    .string()
    .regex(/^[0-9a-f]+$/)
    .optional(),
});
export type Citation = z.output<typeof citation>;

/** One without a quote only says which path the fact concerns, and is passed over. */
export function citationsOf({ citations = [] }: MemoryEntry): Citation[] {
  return citations.flatMap((each) => citation.safeParse(each).data ?? []);
}

export function passageOf(cited: Citation): Passage {
  const { quote, lines, above = [], below = [], occurrences = 1 } = cited;
  return { quote: quote.split("\n"), above, below, start: (lines?.start ?? 1) - 1, occurrences };
}

/** Reads `path`, `path:12` or `path:12-18`, as typed in `cwd`. A withheld file is only named. */
export async function citeGiven(
  tree: CodeTree,
  cwd: string,
  given: string,
  report: Report,
): Promise<Citation | { path: string }> {
  const [, name = given, first, last = first] = existsSync(resolve(cwd, given))
    ? []
    : (/^(.+?)(?::|#L)(\d+)(?:-L?(\d+))?$/s.exec(given) ?? []);
  const refuse = (message: string, hint: string, code: Uppercase<string> = "INVALID_INPUT") =>
    fail(code, message, `Nothing was stored. ${hint}`);
  const absolute = resolve(cwd, name);
  if (!existsSync(absolute)) {
    const hint = "Cite a file from this folder, as path, path:12 or path:12-18.";
    return refuse(`There is no file ${name}.`, hint, "NOT_FOUND");
  }
  const path =
    tree.pathOf(realpathSync.native(absolute)) ??
    refuse(`${name} is not among the project's files.`, `Cite a file under ${tree.root}.`);
  const lines =
    tree.file(path).lines ??
    refuse(
      `${name} is not a UTF-8 text file of at most ${formatBytes(limits.documentBytes)}.`,
      "Cite one that is, or name it with --path.",
    );
  const span = first ? { start: Number(first) - 1, end: Number(last) } : undefined;
  if (span && (span.start < 0 || span.start >= span.end || span.end > lines.length)) {
    refuse(
      `${name} has ${lines.length} lines, so ${given} is not in it.`,
      "Name lines that it has, the lower number first.",
    );
  }
  const quoted = lines.slice(span?.start, span?.end);
  if (!quoted.some(Boolean)) refuse(`${given} is blank.`, "Cite the lines that show the fact.");
  requireSize(`The code at ${given}`, Buffer.byteLength(quoted.join("\n")), limits.commentBytes);
  const cited = await cite(tree, path, span);
  if (cited) return cited;
  const reason = await tree.whyWithheld(path);
  report(`The fact names ${path} without its lines, so it will not go stale with them: ${reason}.`);
  return { path };
}

/** The code as it reads now, unless its file is withheld. No span means the whole file. */
export async function cite(tree: CodeTree, path: string, span?: Span) {
  const cited = await citeWithoutCopies(tree, path, span);
  if (!cited) return undefined;
  const { quote } = passageOf(cited);
  const copies = (await tree.filesHolding(telling(quote, 1))).filter(
    (other) => other !== path && startsOf(quote, tree.file(other).lines ?? []).length > 0,
  );
  return copies.length > 0 ? { ...cited, copies } : cited;
}

/** For a citation that is only compared, since to find copies takes a search of the project. */
export async function citeWithoutCopies(
  tree: CodeTree,
  path: string,
  span?: Span,
): Promise<Citation | undefined> {
  if (await tree.whyWithheld(path)) return undefined;
  const { lines = [] } = tree.file(path);
  const { quote, above, below, occurrences } = passageAt(
    lines,
    span ?? { start: 0, end: lines.length },
  );
  return {
    path,
    ...(span && { lines: { start: span.start + 1, end: span.end } }),
    quote: quote.join("\n"),
    ...(span && { above, below }),
    ...(occurrences > 1 && { occurrences }),
    ...(await tree.checkout()),
  };
}

/** The longest lines, as those least likely to stand anywhere else. */
export function telling(lines: string[], most: number): string[] {
  return [...new Set(lines.map((line) => line.trim()).filter(Boolean))]
    .sort((one, other) => other.length - one.length)
    .slice(0, most)
    .flatMap((line) => SEARCHED_PART.exec(line) ?? []);
}
