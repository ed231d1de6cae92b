import type { Output } from "../api/client.ts";

type Listed = Output<"code.files">["files"][number];

export interface FileChange extends Listed {
  /** Among the changes of one round: the file's whole change, or `null` if it has none any more. */
  whole?: Listed | null;
  /** Shows less than the whole change: a notebook's cells, or no whitespace-only changes. */
  view?: "cells" | "words";
  /** For a file outside the change: the revision in whose base it is read. */
  unchangedIn?: string;
}
export type FileVersion = NonNullable<FileChange["after"]>;

const imageTypes = new Map([
  ...["png", "gif", "webp", "avif", "bmp", "jpeg"].map((type) => [type, `image/${type}`] as const),
  ["jpg", "image/jpeg"],
  ["ico", "image/x-icon"],
]);

const LARGE_BYTES = 2 * 1024 * 1024;

const modeNames = { 100644: "file", 100755: "executable", 120000: "symlink", 160000: "submodule" };

export function imageType(path: string): string | undefined {
  return imageTypes.get(path.slice(path.lastIndexOf(".") + 1).toLowerCase());
}

/** How a file's change can be shown. */
export function formOf({ path, binary, before, after, hunks, unchangedIn }: FileChange) {
  if (unchangedIn) return "text";
  if (hunks) return hunks.length > 0 ? "text" : "unrecorded";
  const sides = [before, after].filter((side) => side !== null);
  if (sides.some(({ mode }) => mode === "160000")) return "submodule";
  if (before?.hash === after?.hash) return "same";
  if (sides.some(({ content }) => content === null)) return "huge";
  if (binary) return imageType(path) ? "image" : "binary";
  return sides.every(({ size }) => size === 0) ? "empty" : "text";
}

/** A file that is known only by its hunks lacks the lines between them. */
export function hasLine({ hunks }: FileChange, side: "before" | "after", line: number): boolean {
  const lengthOf = (signs: string) => signs.replaceAll(side === "before" ? "+" : "-", "").length;
  return (
    hunks?.some((hunk) => line >= hunk[side] && line < hunk[side] + lengthOf(hunk.signs)) ?? true
  );
}

/** Why a file starts out folded, if it does. */
export function foldReason(file: FileChange): "generated" | "large" | undefined {
  if (file.generated) return "generated";
  const size = Math.max(file.before?.size ?? 0, file.after?.size ?? 0);
  return size > LARGE_BYTES && formOf(file) === "text" ? "large" : undefined;
}

/** A change of mode, or a mode that is not a plain file's. */
export function describeMode({ before, after }: FileChange): string | undefined {
  const modes = [...new Set([before, after].flatMap((side) => (side ? modeNames[side.mode] : [])))];
  return modes.join() === "file" || modes.length === 0 ? undefined : modes.join(" → ");
}

/** Equal while a file's change is the same, in whatever revision. */
export function changeKey({ oldPath, before, after }: FileChange): string {
  const sides = [before, after].map((side) => side && side.mode + side.hash.slice(0, 16));
  return [...sides, oldPath].join(":");
}

export function storedRefs({ before, after, beforeText }: FileChange) {
  return [beforeText === undefined ? before : null, after].flatMap((side) => side?.content ?? []);
}

/** A round leaves out only what this reader read, up to the revision `since`. */
export function fileListInput(revision: string, since: string | undefined) {
  return since ? { revision, since, sinceReview: true } : { revision };
}
