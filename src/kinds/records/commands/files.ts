import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fail } from "../../../base/errors.ts";
import { shortId } from "../../../base/ids.ts";
import { type Lines, next, paint, plural, table } from "../../../base/terminal.ts";
import type { Session } from "../../../store/workspace/command.ts";
import type { ResultOf } from "../../../store/workspace/operation.ts";
import { refuseWithheld } from "../../../trust/secrets/withheld.ts";
import { nounOf } from "../collections.ts";
import { type Imported, importState, recognise } from "../import.ts";
import { readJsonValues } from "../json-file.ts";

const LISTED = 20;

export function sourceOf({ cwd }: Session, file: string) {
  if (file === "-") return process.stdin;
  const path = resolve(cwd, file);
  if (statSync(path, { throwIfNoEntry: false })) return path;
  return fail(
    "NOT_FOUND",
    `There is no file ${file}.`,
    "Name a JSON file, or - for standard input.",
  );
}

export async function readItems(session: Session, files: string[], only?: Imported["collection"]) {
  const items: Imported[] = [];
  for (const file of files) {
    const source = sourceOf(session, file);
    if (typeof source === "string") await refuseWithheld(source, file);
    for (const located of await readJsonValues(source, file))
      items.push(recognise(located, file, only));
  }
  return items;
}

export function renderImported({ items }: ResultOf<typeof importState>, noun: string): Lines {
  const made = items.filter(({ created }) => created).length;
  const rows = items.map(({ collection, id, versionId, created }) => [
    shortId(versionId),
    created ? paint.good("stored") : "unchanged",
    nounOf(collection),
    id,
  ]);
  return [
    ...table(rows.slice(0, LISTED)),
    items.length > 1 && `${plural(made, "item")} stored, ${items.length - made} unchanged.`,
    next(`${noun} list`),
  ];
}
