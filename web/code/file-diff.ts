import { type FileDiffMetadata, parseDiffFromFile, processFile } from "@pierre/diffs";
import { queryOptions } from "@tanstack/react-query";
import { Refusal, readText } from "../api/client.ts";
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
  texts: { before: string; after: string };
}

/** Fetches both sides of a text file and compares them. Leaving the screen cancels the fetch. */
export function diffQuery(file: FileChange) {
  return queryOptions({
    queryKey: ["immutable", "diff", file.path, changeKey(file)],
    structuralSharing: false,
    async queryFn({ signal }): Promise<Comparison> {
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
      if (before !== undefined) return { ...compare(file, before, after), texts };
      return { ...compare({ ...file, before: null }, "", after), texts, lacksBefore: true };
    },
  });
}

function compare(file: FileChange, before: string, after: string): Omit<Comparison, "texts"> {
  const oldFile = { name: "file", contents: before };
  const newFile = { name: "file", contents: after };
  const identity = {
    name: file.path,
    lang: languageOf(file.path),
    cacheKey: file.path + changeKey(file),
  };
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

function rewritePatch(before: string, after: string): string {
  const marked = (sign: string, text: string) =>
    (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map(
      (line) => sign + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`),
    );
  const [removed, added] = [marked("-", before), marked("+", after)];
  const header = `${HEADER}@@ -1,${removed.length} +1,${added.length} @@\n`;
  return header + removed.join("") + added.join("");
}
