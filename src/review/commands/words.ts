import { shortId } from "../../base/ids.ts";
import { paint, plural } from "../../base/terminal.ts";
import type { InboxItem, Status } from "../schema.ts";
import { isAcceptance } from "../settle.ts";

export function statusWords(status: Status): string {
  const words = status.replaceAll("_", " ");
  if (isAcceptance(status)) return paint.good(words);
  if (status === "rejected") return paint.bad(words);
  if (status === "withdrawn") return paint.faint(words);
  return status === "open" ? paint.accent(words) : paint.warning(words);
}

export function sizeWords(size: InboxItem["size"]): string {
  if (!size) return "";
  const lines = `${paint.good(`+${size.additions}`)} ${paint.bad(`-${size.deletions}`)}`;
  return size.files === undefined ? lines : `${plural(size.files, "file")} ${lines}`;
}

export function decisionWords(made: { revisionId: string; decisionId: string }, status: Status) {
  return `Revision ${shortId(made.revisionId)}: ${statusWords(status)} (decision ${shortId(made.decisionId)}).`;
}

export function paintPatch(patch: string): string[] {
  return patch.trimEnd().split("\n").map(paintPatchLine);
}

function paintPatchLine(line: string): string {
  if (/^(diff |--- |\+\+\+ )/.test(line)) return paint.strong(line);
  if (line.startsWith("@@")) return paint.accent(line);
  if (line.startsWith("+")) return paint.good(line);
  return line.startsWith("-") ? paint.bad(line) : line;
}
