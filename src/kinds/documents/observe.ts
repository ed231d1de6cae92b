import * as z from "zod";
import { hashJson } from "../../base/hash.ts";
import { unreplaced } from "../../review/settle.ts";
import { bytesRef, sealBytes } from "../../store/ledger/content.ts";
import { eventId } from "../../store/ledger/event.ts";
import { eventById, eventsOf } from "../../store/views/events.ts";
import { defineEvent, type EventOf, isOfType } from "../../store/workspace/feature.ts";
import { withoutFolders } from "../../store/workspace/local-paths.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { transact } from "../../store/workspace/write.ts";
import { versionsOf } from "./load.ts";

/** One observed version of a file. Its subject is the file's identity. */
export const fileObserved = defineEvent({
  type: "file.observed",
  payload: z.object({
    path: bytesRef,
    body: bytesRef,
    size: z.int(),
    follows: z.array(eventId),
    /** The file has gone; `path` and `body` are its last. */
    removed: z.literal(true).optional(),
  }),
  noun: () => "file",
  standsForSubject: true,
  headline: async ({ payload }, { ledger }) =>
    `${await ledger.text(payload.path)}${payload.removed ? " (deleted)" : ""}`,
  searchText: async ({ payload }, { ledger }) =>
    `${await ledger.text(payload.path)}\n${await ledger.text(payload.body)}`,
});

export type Observation = EventOf<typeof fileObserved>;

export interface FileIdentity {
  /** Who observed it: `file` for a path that a user named, else the name of a source. */
  source: string;
  /** The source's id for the file, independent of its content. */
  identity: string;
}

export interface SeenFile extends FileIdentity {
  path: string;
  bytes: Uint8Array;
  modifiedAt: Date;
}

export function fileSubject({ source, identity }: FileIdentity): string {
  return hashJson([fileObserved.type, source, identity]);
}

/**
 * Records what a file holds, unless that is what it held when last seen. An observation names the
 * one that it follows, so a file that returns to an earlier text is observed again.
 */
export function observeFile(workspace: Workspace, file: SeenFile) {
  const subject = fileSubject(file);
  const [path, body] = [sealBytes(Buffer.from(withoutFolders(file.path))), sealBytes(file.bytes)];
  return transact(workspace, async (write) => {
    write.guard(subject);
    const earlier: Observation[] = eventsOf(workspace.db, subject, fileObserved);
    const last = unreplaced(earlier, ({ payload }) => payload.follows);
    const same = last.find(({ payload }) => payload.body === body.ref && payload.path === path.ref);
    if (same) return { observation: same, earlier };

    const payload = {
      path: write.keep(path),
      body: write.keep(body),
      size: file.bytes.length,
      follows: last.map(({ id }) => id).sort(),
    };
    const draft = observationDraft(file.source, subject, payload, file.modifiedAt);
    const observation: Observation = write.add(draft);
    return { observation, earlier };
  });
}

export function observationDraft(
  source: string,
  subject: string,
  payload: Observation["payload"],
  at: Date,
) {
  const key = hashJson([subject, payload]);
  const by = { actor: `source:${source}`, source, key };
  return { type: fileObserved.type, subject, ...by, occurredAt: at.toISOString(), payload };
}

/** The path of the file that a document is a working copy of. */
export async function originalOf({ db, ledger }: Workspace, documentId: string) {
  const id = versionsOf(db, documentId)
    .map(({ payload }) => payload.content.observation)
    .findLast(Boolean);
  const event = id ? eventById(db, id) : undefined;
  if (!isOfType(event, fileObserved)) return undefined;
  return (await ledger.findBytes(event.payload.path))?.toString();
}
