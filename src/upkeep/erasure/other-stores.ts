import { existsSync } from "node:fs";
import * as z from "zod";
import { hashOf } from "../../store/ledger/content.ts";
import { erasure } from "../../store/views/erased.ts";
import { selectEvents } from "../../store/views/events.ts";
import { findClone } from "../../store/workspace/clone.ts";
import { isStore, schemeOf } from "../../store/workspace/engines.ts";
import { type EventOf, tagsOf } from "../../store/workspace/feature.ts";
import { readSettings, writeSettings } from "../../store/workspace/home.ts";
import { addressOf, type Place, settingsFileOf } from "../../store/workspace/place.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { contentErased } from "./events.ts";

/** An erasure follows a ledger to its copies: the stores that it has left, and a restored backup. */

const fileOf = (place: Place) => settingsFileOf(place, "earlier-stores");
const noted = async (place: Place) => (await readSettings(fileOf(place), z.string().array())) ?? [];

export async function noteEarlierStore(from: Place, to: Place): Promise<void> {
  const all = [...(await noted(to)), ...(await noted(from)), addressOf(from)];
  await writeSettings(fileOf(to), [...new Set(all)]);
}

/** The addresses of those that are still there. A clone's own are found without a note. */
export async function earlierStores(place: Place): Promise<string[]> {
  const found = new Set(await noted(place));
  const clone = place.isCurrent && (await findClone(place.root));
  if (clone && !existsSync(clone.ephemeralMark)) {
    found.add(clone.defaultStore);
    if (existsSync(clone.migratedMark)) found.add(clone.worktreeStore);
  }
  found.delete(addressOf(place));
  return [...found].filter((address) => schemeOf(address) ?? isStore(address));
}

/** Copies each erasure that counts in `from`, if `to` holds what it names. Gives how many. */
export async function passErasures(from: Workspace, to: Workspace): Promise<number> {
  type Payload = EventOf<typeof contentErased>["payload"];
  const [source, target] = [from.ledger.log, to.ledger.log];
  const db = await from.db.refresh();
  let passed = 0;
  for (const event of selectEvents<Payload>(db, "WHERE type = ? AND counts", erasure.type)) {
    const { hashes, reason } = event.payload;
    const entry = await source.findById(event.id);
    if (!entry || !(await holdsAny(to, hashes))) continue;
    const bytes = reason && (await source.getContent(hashOf(reason)));
    await target.append({
      entries: [{ ...entry, tags: tagsOf(event, [contentErased]) }],
      contents: reason && bytes ? [{ hash: hashOf(reason), bytes }] : [],
      keepConflicts: true,
    });
    passed++;
  }
  return passed;
}

export async function holdsAny({ ledger }: Workspace, hashes: readonly string[]) {
  for (const hash of hashes) if (await ledger.log.getContent(hash)) return true;
  return false;
}
