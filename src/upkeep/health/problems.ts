import * as z from "zod";

const LISTED_OF_A_CODE = 1_000;

export const unlisted = z.int().describe("Further problems, past the first 1,000 with one code");

/** One fault, such as a lost folder, can touch every event. So the list is cut, and the rest counted. */
export function listProblems<Problem extends { code: string }>(
  list: { problems: Problem[]; unlisted: number },
  found: readonly Problem[],
): void {
  for (const code of new Set(found.map((problem) => problem.code))) {
    const hasCode = (problem: Problem) => problem.code === code;
    const added = found.filter(hasCode);
    const listed = added.splice(0, LISTED_OF_A_CODE - list.problems.filter(hasCode).length);
    list.problems.push(...listed);
    list.unlisted += added.length;
  }
}
