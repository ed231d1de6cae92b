import { type FileDiffMetadata, parseDiffFromFile, processFile } from "@pierre/diffs";
import { queryOptions } from "@tanstack/react-query";
import { cellsOf, sayLeftOut } from "../../src/kinds/code/brief/notebook.ts";
import { sayHidden, withWhitespaceOf } from "../../src/kinds/code/brief/whitespace.ts";
import { Refusal, read, readText } from "../api/client.ts";
import { textKey } from "../api/keys.ts";
import { queryClient } from "../api/queries.ts";
import { changeKey, type FileChange, type FileVersion } from "./file-facts.ts";
import { languageOf } from "./highlighter.tsx";

const MATCHING_MS = 1000;
const HEADER = "--- file\n+++ file\n";

interface Comparison extends FileDiffMetadata {
  /** False where time ran out, so that every line shows as replaced. */
  matched: boolean;
  /** The old side could not be read, so every line shows as added. */
  lacksBefore?: boolean;
  /** What the file's view leaves out, in words. */
  note?: string;
  /** Some of the change is not shown, so seeing this is not reading the file. */
  omits?: boolean;
  texts: { before: string; after: string };
}

/** Fetches both sides of a text file and compares them. Leaving the screen cancels the fetch. */
export function diffQuery(file: FileChange) {
  return queryOptions({
    queryKey: ["immutable", "diff", file.path, viewKey(file)],
    structuralSharing: false,
    async queryFn({ signal }): Promise<Comparison> {
      if (file.unchangedIn) return readUnchanged(file, file.unchangedIn, signal);
      const text = async (side: FileVersion | null) =>
        side?.content
          ? (queryClient.getQueryData<string>(textKey(side.content)) ??
            readText(side.content, signal))
          : "";
      // What was erased must not keep its replacement from being read.
      const doWithout = (error: unknown) => {
        if (file.hunks) throw error;
        if (error instanceof Refusal && error.code === "CONTENT_UNAVAILABLE" && file.after?.size)
          return undefined;
        throw error;
      };
      const [before, after] = await Promise.all([
        file.beforeText ?? text(file.before).catch(doWithout),
        text(file.after),
      ]);
      const texts = { before: before ?? "", after };
      if (before !== undefined) return inView(file, before, after);
      return { ...compare({ ...file, before: null }, "", after), texts, lacksBefore: true };
    },
  });
}

const viewKey = (file: FileChange) => [changeKey(file), file.view, file.unchangedIn].join();

function inView(file: FileChange, before: string, after: string): Comparison {
  const cells = file.view === "cells" && cellsOf(before, after);
  if (cells) {
    const [note, omits] = [sayLeftOut(cells.leftOut), cells.leftOut.length > 0];
    const lang = languageOf("cells.py");
    return { ...compare(file, cells.before, cells.after), lang, texts: cells, note, omits };
  }
  const texts = { before, after };
  const words = file.view === "words" ? withWhitespaceOf(before, after) : undefined;
  if (!words?.hidden) return { ...compare(file, before, after), texts };
  return {
    ...compare(file, words.before, after),
    texts,
    note: sayHidden(words.hidden),
    omits: true,
  };
}

async function readUnchanged(
  file: FileChange,
  revision: string,
  signal: AbortSignal,
): Promise<Comparison> {
  const { text } = await read("code.base", { revision, path: file.path }, signal);
  const texts = { before: text ?? "", after: text ?? "" };
  const lines = marked(" ", texts.after);
  const patch = `${HEADER}@@ -1,${lines.length} +1,${lines.length} @@\n${lines.join("")}`;
  const note = text ? undefined : "This file is empty, binary or too large to show.";
  const whole = { name: "file", contents: texts.after };
  const diff = text ? processFile(patch, { oldFile: whole, newFile: whole }) : undefined;
  return {
    ...(diff ?? parseDiffFromFile(whole, whole)),
    ...identityOf(file),
    matched: true,
    texts,
    note,
  };
}

function identityOf(file: FileChange) {
  return { name: file.path, lang: languageOf(file.path), cacheKey: file.path + viewKey(file) };
}

function compare(file: FileChange, before: string, after: string): Omit<Comparison, "texts"> {
  const oldFile = { name: "file", contents: before };
  const newFile = { name: "file", contents: after };
  const identity = identityOf(file);
  const recorded = file.hunkText && processFile(HEADER + file.hunkText);
  if (recorded) return { ...recorded, ...identity, matched: true };
  try {
    const options = { context: 3, timeout: MATCHING_MS };
    const diff = parseDiffFromFile(file.before && oldFile, file.after && newFile, options, true);
    return { ...diff, ...identity, matched: true };
  } catch (error) {
    // Matching up a long file that was rewritten throughout takes minutes, and tells little.
    const diff = processFile(rewritePatch(before, after), { oldFile, newFile });
    if (!diff) throw error;
    return { ...diff, ...identity, matched: false };
  }
}

function marked(sign: string, text: string): string[] {
  return (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map(
    (line) => sign + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`),
  );
}

function rewritePatch(before: string, after: string): string {
  const [removed, added] = [marked("-", before), marked("+", after)];
  const header = `${HEADER}@@ -1,${removed.length} +1,${added.length} @@\n`;
  return header + removed.join("") + added.join("");
}
