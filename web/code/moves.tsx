import { MoveRight } from "lucide-react";
import { useDeferredValue, useMemo } from "react";
import type { Move } from "../../src/kinds/code/brief/moves.ts";
import { useRead } from "../api/queries.ts";
import { useReview } from "../review/context.ts";
import { placeIn, type Side } from "../review/model.ts";
import { type FileChange, fileListInput } from "./file-facts.ts";

const FEWEST_LINES = 3;

/** One end of a move. */
export interface Moved extends Move {
  side: Side;
}

/** The moved blocks in a file. They are asked for only once its lines are drawn. */
export function useMoved(file: FileChange, isLoaded: boolean): Moved[] {
  const { revision, round } = useReview();
  const canHave = file.view !== "cells" && Math.max(file.additions, file.deletions) >= FEWEST_LINES;
  const input = fileListInput(revision.id, file.whole === undefined ? undefined : round.since?.id);
  const isWanted = useDeferredValue(isLoaded && canHave, false);
  const { data } = useRead("code.moves", isWanted ? input : undefined, { immutable: true });
  return useMemo(
    () =>
      (canHave ? (data?.moves ?? []) : []).flatMap((move) =>
        (["before", "after"] as const)
          .filter((side) => move[side].path === file.path)
          .map((side) => ({ ...move, side })),
      ),
    [data, canHave, file.path],
  );
}

export function MovedNote({ side, before, after, reindented }: Moved) {
  const [own, other] = side === "before" ? [before, after] : [after, before];
  return (
    <p className="moved-note inline">
      <MoveRight />
      Lines {own.lines.start}–{own.lines.end} moved {side === "before" ? "to" : "from"}{" "}
      {placeIn(other.path, other.lines)}
      {reindented && ", with other indentation"}
    </p>
  );
}

/** Gives the drawn lines of moved blocks the attribute that colours them. */
export function markMoved({ shadowRoot }: HTMLElement, moved: Moved[]): void {
  for (const { side, ...ends } of moved) {
    const { start, end } = ends[side].lines;
    const type = side === "before" ? "change-deletion" : "change-addition";
    for (const row of shadowRoot?.querySelectorAll(`[data-line][data-line-type=${type}]`) ?? []) {
      const line = Number(row.getAttribute("data-line"));
      if (line >= start && line <= end) row.toggleAttribute("data-moved", true);
    }
  }
}
