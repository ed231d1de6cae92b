import { CountersignError } from "../../base/errors.ts";
import { fromNulSeparated } from "./paths.ts";
import { type FileVersion, fileVersion } from "./schema.ts";

export const SUBMODULE_MODE = "160000";

/** One side of a change, as git's trees hold it. */
export type Entry = Pick<FileVersion, "mode" | "oid">;

export interface EntryChange<Side extends Entry = Entry> {
  path: string;
  /** Set for a rename. */
  oldPath: string | null;
  before: Side | null;
  after: Side | null;
}

export interface CountedChange extends EntryChange {
  additions: number;
  deletions: number;
}

export const RAW_DIFF = ["--raw", "-z", "--no-abbrev"];

const RAW_FIELDS = /^:(\d+) (\d+) ([0-9a-f]+) ([0-9a-f]+) ([A-Z])\d*$/;

export function unreadableOutput(): CountersignError {
  return new CountersignError(
    "GIT_FAILED",
    "git's output is cut short, or is not what was asked for.",
    "Nothing was stored. Check the repository with `git fsck`, then try again.",
  );
}

/** Reads `--raw -z` output, and the `--numstat` lines that may follow it in the same order. */
export function parseRawDiff(output: Buffer): CountedChange[] {
  const fields = fromNulSeparated(output);
  let next = 0;
  const take = () => fields[next++] ?? "";
  const required = <T>(value: T | null | undefined): T => {
    if (!value) throw unreadableOutput();
    return value;
  };
  const entry = (mode = "", oid = "") =>
    Number(mode) === 0
      ? null
      : { mode: required(fileVersion.shape.mode.safeParse(mode).data), oid };

  const changes: EntryChange[] = [];
  while (fields[next]?.startsWith(":")) {
    const [, oldMode, newMode, oldOid, newOid, status] = required(RAW_FIELDS.exec(take()));
    const oldPath = status === "R" ? required(take()) : null;
    const sides = { before: entry(oldMode, oldOid), after: entry(newMode, newOid) };
    changes.push({ path: required(take()), oldPath, ...sides });
  }
  return changes.map((change) => {
    const [additions, deletions] = take().split("\t");
    if (change.oldPath !== null) next += 2;
    return { ...change, additions: Number(additions) || 0, deletions: Number(deletions) || 0 };
  });
}

/** The same changes with one for each path: a rename becomes a deletion and an addition. */
export function withoutRenames<Side extends Entry>(
  changes: readonly EntryChange<Side>[],
): EntryChange<Side>[] {
  return changes.flatMap(({ path, oldPath, before, after }) =>
    oldPath === null
      ? [{ path, oldPath, before, after }]
      : [
          { path: oldPath, oldPath: null, before, after: null },
          { path, oldPath: null, before: null, after },
        ],
  );
}

export function isBlob<Side extends Entry>(side: Side | null): side is Side {
  return side !== null && side.mode !== SUBMODULE_MODE;
}

export function statusOfFile({ oldPath, before, after }: EntryChange) {
  return oldPath !== null ? "renamed" : !before ? "added" : after ? "modified" : "deleted";
}

export function isSameEntry(one: Entry | null, other: Entry | null): boolean {
  return one?.oid === other?.oid && one?.mode === other?.mode;
}

/** What each path holds after the changes. */
export function resultsOf(changes: readonly EntryChange[]) {
  return new Map(changes.map(({ path, after }) => [path, after]));
}

/** The paths of `changes` that `others` do not leave the same way. */
export function leftOtherwise(changes: readonly EntryChange[], others: readonly EntryChange[]) {
  const results = resultsOf(others);
  return changes
    .filter(
      ({ path, after }) => !results.has(path) || !isSameEntry(results.get(path) ?? null, after),
    )
    .map(({ path }) => path);
}
