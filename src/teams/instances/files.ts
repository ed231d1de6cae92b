import { resolve } from "node:path";
import type * as z from "zod";
import { fail } from "../../base/errors.ts";
import { parseLocated, readJsonValues } from "../../kinds/records/json-file.ts";
import {
  type FreshnessResult,
  freshnessResult,
  type PreflightResult,
  preflightResult,
} from "./results.ts";
import { type CapabilityPack, capabilityPack } from "./schema/capability-pack.ts";

/** The entries of a file that holds State System's registry of them, or the entries alone. */
export async function readEntries<List extends string, Entry>(
  cwd: string,
  name: string,
  list: List,
  schemas: { registry: z.ZodType<Record<List, Entry[]>>; entry: z.ZodType<Entry> },
): Promise<Entry[]> {
  return (await readJsonValues(resolve(cwd, name), name)).flatMap((located) =>
    list in Object(located.value)
      ? parseLocated(schemas.registry, located, name)[list]
      : [parseLocated(schemas.entry, located, name)],
  );
}

/** Capability packs, preflight results and freshness results, told apart by their fields. */
export async function readInstanceFiles(cwd: string, names: string[]) {
  const packs: CapabilityPack[] = [];
  const results = { preflights: [] as PreflightResult[], freshness: [] as FreshnessResult[] };
  for (const name of names) {
    for (const located of await readJsonValues(resolve(cwd, name), name)) {
      const has = (field: string) => field in Object(located.value);
      const as = <Value>(schema: z.ZodType<Value>) => parseLocated(schema, located, name);
      if (has("preflight_ref")) results.preflights.push(as(preflightResult));
      else if (has("scope_key")) results.freshness.push(as(freshnessResult));
      else packs.push(as(capabilityPack));
    }
  }
  const [pack] = packs;
  const count = packs.length + results.preflights.length + results.freshness.length;
  if (pack && count > 1) {
    fail(
      "INVALID_INPUT",
      "A capability pack is imported alone.",
      "Import it first, then the results.",
    );
  }
  return { pack, results };
}
