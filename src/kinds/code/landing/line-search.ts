import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fail, hasCode, unless } from "../../../base/errors.ts";
import { memoize } from "../../../base/memoize.ts";
import { pathWithin } from "../../../base/paths.ts";
import { decodeAny } from "../../../base/text.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { type Accepted, acceptedFinder, oldestFirst } from "./accepted.ts";
import { keys } from "./accepted-view.ts";
import { readSides, type Tokens, tokenize, tokensOf } from "./tokens.ts";
import { linesWritten, writingOf } from "./wrote.ts";

/** A formatter may have broken one line into this many. */
const WRAPPED_LINES = 20;
/** Any file may have a line with the same opening, so each gives only the latest few revisions. */
const FOUND_BY_OPENING = 5;

/** A file as it is or was, and the line that is asked about, if one is, counted from 1. */
export interface Sighting {
  text: Tokens;
  line?: number;
}

/** Looks for the accepted revisions that wrote the sighted lines of a file that has had `names`. */
export async function searchFor(
  workspace: Workspace,
  root: string,
  names: Set<string>,
  sightings: Sighting[],
) {
  const find = acceptedFinder(workspace);
  const openings = sightings.flatMap(({ text, line }) =>
    linesAsked(text, line, WRAPPED_LINES).map((each) => keys.opening(text, each)),
  );
  const fromAnyFile = new Set(await find(openings, FOUND_BY_OPENING));
  const otherFile = memoize(
    (path) => path,
    async (path: string) =>
      (pathWithin(root, join(root, path)) &&
        (await unless(["INVALID_INPUT"], readWorkingFile(root, path)))) ||
      tokenize(""),
  );

  return {
    /** Newest first, with those filed under any of `more`. */
    async candidates(more: number[]): Promise<Accepted[]> {
      const lines = sightings.flatMap(({ text, line }) =>
        linesAsked(text, line).flatMap((each) =>
          [...names].map((name) => keys.adds(name, text, each)),
        ),
      );
      const found = new Set([...(await find([...more, ...lines])), ...fromAnyFile]);
      return [...found].sort(oldestFirst).reverse();
    },

    /** Those of the sighted lines that it wrote, counted from 0. */
    async linesWrittenBy(accepted: Accepted): Promise<number[]> {
      const found: number[][] = [];
      for (const file of accepted.files) {
        const isOwn = names.has(file.path);
        if (!isOwn && (file.generated || !fromAnyFile.has(accepted))) continue;
        const sides = await readSides(workspace.ledger, file);
        if (!sides) continue;
        const [writing, left] = [writingOf(sides), isOwn ? undefined : await otherFile(file.path)];
        for (const { text, line } of sightings) {
          const written = linesWritten(writing, text, left);
          const asked = linesAsked(text, line);
          if (line === undefined) found.push([...written]);
          else if (asked.every((each) => written.has(each))) found.push(asked);
        }
      }
      return [...new Set(found.flat())];
    },
  };
}

/** The lines with tokens that stand for `line`, or for the file. A blank one has its neighbours. */
function linesAsked(text: Tokens, line: number | undefined, earlier = 0): number[] {
  const all = [...text.lines.keys()].filter((each) => tokensOf(text, each) !== " ");
  if (line === undefined) return all;
  const upTo = all.filter((each) => each < line).slice(-1 - earlier);
  return [...upTo, all.find((each) => each >= line - 1) ?? []].flat();
}

export const tokensIn = (bytes: Buffer) => tokenize(decodeAny(bytes) ?? "");

export function readWorkingFile(root: string, path: string): Promise<Tokens | undefined> {
  return readFile(join(root, path)).then(tokensIn, (error: unknown) => {
    if (hasCode(error, "EISDIR"))
      fail("INVALID_INPUT", `${path} is a folder.`, "Name one file in it.");
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  });
}
