import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fail } from "../../../../base/errors.ts";
import { shortId } from "../../../../base/ids.ts";
import { nounOf } from "../../../../kinds/records/collections.ts";
import { importState } from "../../../../kinds/records/import.ts";
import { type Imported, recognise } from "../../../../kinds/records/importable.ts";
import { readJsonValues } from "../../../../kinds/records/json-file.ts";
import type { Session } from "../../session.ts";
import { next, paint, plural, table } from "../../terminal.ts";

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

export async function readItems(
  session: Session,
  files: string[],
  only?: Imported["collection"],
): Promise<Imported[]> {
  const items: Imported[] = [];
  for (const file of files) {
    for (const located of await readJsonValues(sourceOf(session, file), file))
      items.push(recognise(located, file, only));
  }
  return items;
}

export async function importItems(
  session: Session,
  items: Imported[],
  replace: boolean | undefined,
  noun: string,
): Promise<void> {
  session.print(await session.run(importState, { items, replace }), (result) => {
    const made = result.items.filter(({ created }) => created).length;
    return [
      ...table(
        result.items
          .slice(0, LISTED)
          .map(({ collection, id, versionId, created }) => [
            shortId(versionId),
            created ? paint.good("stored") : "unchanged",
            nounOf(collection),
            id,
          ]),
      ),
      result.items.length > 1 &&
        `${plural(made, "item")} stored, ${result.items.length - made} unchanged.`,
      next(`${noun} list`),
    ];
  });
}
