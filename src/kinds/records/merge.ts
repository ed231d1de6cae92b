import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { mergeJson } from "../../review/merge-json.ts";
import { headsOf, mergeBase } from "../../review/versions.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { type StateContent, type StateVersion, subjectOf } from "./collections.ts";
import { readVersion } from "./read.ts";
import { type Fields, fields } from "./schema/fields.ts";
import { stateRecord } from "./schema/record.ts";

/** Countersign sets these on every change, so two changes always differ in them. */
const STAMPS = new Set(["as_of", "created_at", "updated_at", "latest_journal_entry_id"]);

export const collision = z.object({
  path: z.string().describe("Such as dates.beta or next_actions[n1].status"),
  base: z.unknown().optional().describe("What both sides started from"),
  sides: z.array(
    z.object({
      name: z.string().describe("What `take` calls it"),
      value: z.unknown().optional().describe("Absent where this side removed it"),
    }),
  ),
});
export type Collision = z.output<typeof collision>;

export const choices = z.object({
  take: z.record(z.string(), z.string()).default({}).describe("By collision, the side that stands"),
  set: fields.default({}).describe("By collision, a value of your own"),
});

interface Side {
  name: string;
  value: Fields;
}

/** Merges values by the same choices, and gathers their collisions. */
export class Merge {
  readonly #choices = new Map<string, { take?: string; value?: unknown }>();
  readonly #found = new Map<string, Collision>();

  constructor({ take, set }: z.output<typeof choices> = { take: {}, set: {} }) {
    for (const [path, name] of Object.entries(take)) this.#choices.set(path, { take: name });
    for (const [path, value] of Object.entries(set)) this.#choices.set(path, { value });
  }

  get collisions(): Collision[] {
    return [...this.#found.values()];
  }

  /** The result may be stored only once `requireSettled` has passed. */
  of(base: Fields | undefined, ours: Side, theirs: Side, prefix = ""): Fields {
    const whole = { path: "", base, ours: ours.value, theirs: theirs.value };
    const merged = mergeJson(whole, (found) => {
      if (STAMPS.has(found.path))
        return isLater(found.theirs, found.ours) ? found.theirs : found.ours;
      const path = prefix + found.path;
      const sides = [
        { name: ours.name, value: found.ours },
        { name: theirs.name, value: found.theirs },
      ];
      this.#found.set(path, { path, base: found.base, sides });
      const choice = this.#choices.get(path) ?? { value: found.ours };
      return (choice.take === undefined ? choice : sideNamed(path, sides, choice.take)).value;
    });
    return fields.parse(merged);
  }

  /** `command` is what to run again with choices. */
  requireSettled(command: string): void {
    const stray = [...this.#choices.keys()].find((path) => !this.#found.has(path));
    if (stray !== undefined) {
      const paths = [...this.#found.keys()].join(", ");
      const hint = paths ? `These do: ${paths}.` : `Run \`countersign ${command}\` as it is.`;
      fail("INVALID_INPUT", `Nothing collides at ${stray}.`, hint);
    }
    const open = this.collisions.filter(({ path }) => !this.#choices.has(path));
    if (open.length === 0) return;
    const names = open[0]?.sides.map(({ name }) => name).join(" or ");
    fail(
      "MERGE_COLLISION",
      `Both sides changed ${open.map(describeCollision).join("; ")}.`,
      `Nothing was stored. For each, give \`countersign ${command}\` either --take <path>=<side>, with ${names} as the side, or --set <path>=<value>.`,
    );
  }
}

/** Competing versions as one value. Nothing, where one is a removal or is unavailable. */
export async function mergeHeads({ db, ledger }: Workspace, merge: Merge, heads: StateVersion[]) {
  const base = await readVersion<Fields>(ledger, mergeBase(db, heads));
  let merged: Side | undefined;
  for (const head of heads) {
    const value = (await readVersion<Fields>(ledger, head))?.value;
    if (!value) return undefined;
    const side = { name: shortId(head.id), value };
    merged = merged ? { ...merged, value: merge.of(base?.value, merged, side) } : side;
  }
  return merged?.value;
}

/**
 * What a change to a record starts from. It replaces every head, so where several compete that is
 * their merge, and the change must set each of the `disputed` fields itself.
 */
export async function startingPoint(workspace: Workspace, id: string) {
  const heads = headsOf<StateContent>(workspace.db, subjectOf("record", id));
  const merge = new Merge();
  const merged = heads.length > 1 ? await mergeHeads(workspace, merge, heads) : undefined;
  return {
    merged: stateRecord.safeParse(merged).data,
    disputed: [...new Set(merge.collisions.map(({ path }) => path.replace(/[.[].*/s, "")))],
  };
}

const isLater = (one: unknown, other: unknown) =>
  Date.parse(String(one)) > Date.parse(String(other));

function sideNamed(path: string, sides: Collision["sides"], given: string) {
  const wanted = shortId(given.trim().toLowerCase());
  const [side, another] = sides.filter(({ name }) => name.startsWith(wanted));
  if (side && !another) return side;
  const names = sides.map(({ name }) => name).join(" or ");
  return fail("INVALID_INPUT", `"${given}" is not a side of ${path}.`, `Take ${names}.`);
}

export function describeCollision({ path, sides }: Collision): string {
  const values = sides.map(({ name, value }) => `${name}: ${JSON.stringify(value) ?? "removed"}`);
  return `${path} (${values.join(", ")})`;
}
