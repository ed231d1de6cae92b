import * as z from "zod";
import { textRef } from "../../store/ledger/content.ts";
import { eventId } from "../../store/ledger/event.ts";
import { selectEvents } from "../../store/views/events.ts";
import { defineEvent, type EventOf } from "../../store/workspace/feature.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { scanning, WHOLE_FILE } from "./scanner.ts";

export const secretOverridden = defineEvent({
  type: "secret.overridden",
  // It says where the match stands, so nothing made from the secret enters the ledger.
  payload: z.object({
    form: z.enum(["bytes", "text", "tree"]),
    hash: eventId,
    offset: z.int(),
    reason: textRef.optional(),
  }),
  noun: () => "override",
  needsAuthority: () => true,
  async headline({ payload }, { ledger }) {
    return (await ledger.text(payload.reason)) ?? "Overrode a finding";
  },
});

type Payload = EventOf<typeof secretOverridden>["payload"];

/** The id of each override, by the fingerprint of what it allows wherever that appears. */
export async function loadOverrides(workspace: Workspace): Promise<Map<string, string>> {
  // Doors redact outside any operation, where this catches up.
  const db = await workspace.db.including();
  const events = selectEvents<Payload>(db, "WHERE type = ? AND counts", secretOverridden.type);
  return scanning(workspace, async (scanner) => {
    const overrides = new Map<string, string>();
    for (const { id, payload } of events) {
      const ref = `${payload.form}:${payload.hash}` as const;
      if (payload.offset === WHOLE_FILE) overrides.set(ref, id);
      for (const { content, offset, fingerprint } of await scanner.inContent(ref)) {
        if (content === ref && offset === payload.offset) overrides.set(fingerprint, id);
      }
    }
    return overrides;
  });
}
