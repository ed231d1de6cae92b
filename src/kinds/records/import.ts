import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import { act } from "../../store/workspace/action.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action, Call } from "../../store/workspace/workspace.ts";
import { nounOf, type Values } from "./collections.ts";
import { findSamePacket, keepPacket } from "./commit/packets.ts";
import { stateHeadsView } from "./heads-view.ts";
import { type Imported, importable } from "./importable.ts";
import { readCurrent } from "./read.ts";
import { saveAsIs } from "./save.ts";

export const importState = defineOperation({
  name: "state.import",
  summary: "Load records, facts, personas, policies and packets as they are",
  access: "person",
  input: z.object({
    items: z.array(importable).min(1),
    replace: z.boolean().default(false).describe("Make a new version where one differs"),
  }),
  output: z.object({
    items: z.array(
      z.object({
        collection: z.string(),
        id: z.string(),
        versionId: z.string(),
        created: z.boolean(),
      }),
    ),
  }),
  async run(call, { items, replace }) {
    const readAt = call.workspace.db.position;
    const unique = withoutRepeats(items);
    const values = unique.filter((each) => each.collection !== "packet");
    const packets = unique.filter((each) => each.collection === "packet");
    for (const { value } of packets) await findSamePacket(call.workspace, value);
    // Packets go second, because each notes the versions of what it shows.
    await saveAll(call, "values", values, (action, each) =>
      save(action, each.collection, each.value, replace),
    );
    await saveAll(call, "packets", packets, (action, { value }) => keepPacket(action, value));

    // Folded now, so that the first list after a large import does not pay for it.
    const db = await call.workspace.db.including(stateHeadsView);
    const sql = "SELECT id, max(position) AS position FROM events WHERE subject = ?";
    return {
      items: unique.map(({ collection, value: { id } }) => {
        const last = db.get<{ id: string; position: number }>(sql, `${collection}:${id}`);
        return {
          collection,
          id,
          versionId: last?.id ?? "",
          created: (last?.position ?? 0) > readAt,
        };
      }),
    };
  },
});

async function saveAll<Each>(
  call: Call,
  step: string,
  items: Each[],
  saveOne: (action: Action, each: Each) => Promise<LedgerEvent>,
) {
  const [first, ...rest] = items;
  if (!first) return;
  const saveEach = async (action: Action) => {
    const event = await saveOne(action, first);
    for (const each of rest) await saveOne(action, each);
    return event;
  };
  await act(call, saveEach, step);
}

async function save<Name extends keyof Values>(
  action: Action,
  collection: Name,
  value: Values[Name],
  replace: boolean,
) {
  const current = replace ? undefined : await readCurrent(action.workspace, collection, value.id);
  if (current && !isDeepStrictEqual(current.value, value)) {
    fail(
      "KEY_CONFLICT",
      `The ${nounOf(collection)} ${value.id} is here already, and differs from the file's.`,
      "Nothing was stored. Add --replace to make the file's its next version.",
    );
  }
  return saveAsIs(action, collection, value);
}

function withoutRepeats(items: Imported[]): Imported[] {
  const seen = new Map<string, Imported>();
  for (const each of items) {
    const key = `${each.collection} ${each.value.id}`;
    if (seen.has(key) && !isDeepStrictEqual(seen.get(key), each)) {
      fail(
        "INVALID_INPUT",
        `The ${key} is given twice, with different values.`,
        "Nothing was stored. Leave one of them out.",
      );
    }
    seen.set(key, each);
  }
  return [...seen.values()];
}
