import { fail } from "../base/errors.ts";
import { kindNamed } from "../store/workspace/feature.ts";
import type { Action, Side } from "../store/workspace/workspace.ts";
import type { Comment, Revision } from "./events.ts";
import { bareLinesOf } from "./lines.ts";

export const QUOTED_CHARACTERS = 8_000;

interface Position {
  path?: string;
  side?: Side;
  line?: number;
  endLine?: number;
}

/** Pins a comment to a place that the revision really has, and keeps the lines that it is about. */
export async function anchorAt(
  action: Action,
  revision: Revision,
  at: Position,
): Promise<Comment["payload"]["anchor"]> {
  const { line: start, endLine: end = start } = at;
  if (start === undefined && end !== undefined) {
    fail("INVALID_INPUT", "A range of lines needs its first line.", "Give `line` with `endLine`.");
  }
  if (at.path === undefined && start === undefined) return undefined;

  const kind = await kindNamed(action.workspace, revision.payload.kind);
  const { path, side, text } = await kind.locate(action.call, revision.payload.change, at);
  const place = { path: path === undefined ? undefined : action.text(path), side };
  if (start === undefined || end === undefined) return place;

  const name = path ?? "The text";
  if (text === null)
    fail("INVALID_INPUT", `${name} has no lines to comment on.`, "Leave out the line.");
  const lines = bareLinesOf(text);
  if (start > end || end > lines.length) {
    fail(
      "INVALID_INPUT",
      `${name} has ${lines.length} lines ${side} the change, so it has no ${start === end ? `line ${start}` : `lines ${start}-${end}`}.`,
      "Name lines that it has, the lower number first.",
    );
  }
  const quote = lines
    .slice(start - 1, end)
    .join("\n")
    .slice(0, QUOTED_CHARACTERS);
  return { ...place, lines: { start, end }, quote: action.text(quote) };
}
