import type * as z from "zod";
import { parseLocated, readJsonValues } from "../../kinds/records/json-file.ts";

/** The entries of a file that holds State System's registry of them, or the entries alone. */
export async function readEntries<List extends string, Entry>(
  file: { path: string; name: string },
  list: List,
  schemas: { registry: z.ZodType<Record<List, Entry[]>>; entry: z.ZodType<Entry> },
): Promise<Entry[]> {
  return (await readJsonValues(file.path, file.name)).flatMap((located) =>
    list in Object(located.value)
      ? parseLocated(schemas.registry, located, file.name)[list]
      : [parseLocated(schemas.entry, located, file.name)],
  );
}
