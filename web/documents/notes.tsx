import { useEffect, useMemo, useRef } from "react";
import { withoutBom } from "../../src/base/text.ts";
import { useReview } from "../review/context.ts";
import { type Place, placeKey } from "../review/model.ts";
import { Notes } from "../review/notes.tsx";
import { useShortcuts } from "../ui/keys.ts";
import { useUrlQuery } from "../ui/link.tsx";
import { readStored } from "../ui/stored.ts";
import type { Noting } from "./diff-unit.tsx";
import type { Row } from "./rows.ts";

/** The review's threads and comment forms, each under the last line that it is about. */
export function useNotes(rows: Row[]): Noting {
  const { revision, threads, forms, openForm, closeForm } = useReview();
  const chosen = useRef<Place>(undefined);

  const notes = useMemo((): Noting => {
    const noted = new Set(
      [...threads, ...forms]
        .filter(({ revisionId }) => revisionId === revision.id)
        .map(({ side, lines }) => `${side}:${lines?.end}`),
    );
    return {
      has: ({ before = 0, after = 0 }) =>
        noted.has(`before:${before}`) || noted.has(`after:${after}`),
      under: (row) => (
        <Notes
          key={`${row.before}:${row.after}`}
          belongs={({ side, lines }) => side !== null && lines !== null && row[side] === lines.end}
          quoteOf={(place) => quoteOf(rows, place)}
        />
      ),
      start(picked, extend) {
        const side = picked.some(({ after }) => after) ? "after" : "before";
        const numbers = picked.flatMap((row) => row[side] ?? []);
        const from = extend && chosen.current?.side === side ? chosen.current : undefined;
        const ends = [numbers[0], numbers.at(-1), from?.lines?.start, from?.lines?.end].flatMap(
          (end) => end ?? [],
        );
        if (ends.length === 0) return;
        if (from && !readStored(`draft:${placeKey(from)}`)) closeForm(from);
        const lines = { start: Math.min(...ends), end: Math.max(...ends) };
        chosen.current = { revisionId: revision.id, path: null, side, lines };
        openForm(chosen.current);
      },
    };
  }, [rows, revision.id, threads, forms, openForm, closeForm]);

  const linked = useUrlQuery().comment;
  useEffect(() => {
    const thread = linked && document.querySelector(".prose-diff [data-linked=true]");
    if (thread) thread.scrollIntoView({ block: "center" });
  }, [linked]);

  useShortcuts("Document", [
    { keys: "j", label: "Next hunk", run: () => step(1) },
    { keys: "k", label: "Previous hunk", run: () => step(-1) },
    {
      keys: "x",
      label: "Take or leave out this hunk",
      run: () => currentHunk()?.querySelector("input")?.click(),
    },
    {
      keys: "c",
      label: "Comment on the selected lines, or this hunk",
      run: () => notes.start(pointedAt(rows)),
    },
  ]);
  return notes;
}

function quoteOf(rows: Row[], { side, lines }: Place): string | undefined {
  if (!side || !lines) return undefined;
  return rows
    .filter(({ [side]: line = 0 }) => line >= lines.start && line <= lines.end)
    .map(({ text }) => withoutBom(text).replace(/\r?\n$/, ""))
    .join("\n");
}

const hunkHeads = () => [...document.querySelectorAll<HTMLElement>("[data-hunk]")];
const currentHunk = () => document.activeElement?.closest<HTMLElement>("[data-hunk]");

function step(by: number): void {
  const heads = hunkHeads();
  const next = heads[Math.max(0, heads.findIndex((head) => head === currentHunk()) + by)];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center" });
}

function pointedAt(rows: Row[]): Row[] {
  const selection = getSelection();
  const [from = -1, to = -1] = [selection?.anchorNode, selection?.focusNode].map((node) => {
    const element = node instanceof Element ? node : node?.parentElement;
    const line = element?.closest<HTMLElement>(".line")?.dataset;
    const side = line?.after ? "after" : "before";
    return line ? rows.findIndex((row) => row[side] === Number(line[side])) : -1;
  });
  if (!selection?.isCollapsed && from >= 0 && to >= 0) {
    return rows.slice(Math.min(from, to), Math.max(from, to) + 1);
  }
  const hunk = Number((currentHunk() ?? hunkHeads()[0])?.dataset.hunk);
  return rows.filter((row) => row.hunk === hunk);
}
