import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { fail, unless } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { requirePerson } from "../../store/workspace/actor.ts";
import {
  type Clone,
  familyName,
  familyStore,
  findClone,
  readLink,
} from "../../store/workspace/clone.ts";
import { readSettings, writeSettings } from "../../store/workspace/home.ts";
import { parseInput } from "../../store/workspace/input.ts";
import { addressOf, findPlace, locate, sharedPlace } from "../../store/workspace/place.ts";
import { headAt, type Mover, moveHistory } from "./copy.ts";
import { deleteStore, ifKept, requireClone } from "./worktree.ts";

/** A family is one store in the user's own folder, which several clones share. */

const member = z.object({ linkFile: z.string() });

export async function link(mover: Mover, name: string, { retireSource = false }) {
  requirePerson(mover);
  const family = parseInput(familyName, name);
  const clone = await requireClone(mover.cwd);
  const linked = await readLink(clone.linkFile);
  if (linked && !("family" in linked && linked.family === family)) {
    fail(
      "ALREADY_LINKED",
      "This clone is linked to another store.",
      "Run `countersign store unlink` first.",
    );
  }
  const { root, defaultStore, linkFile } = clone;
  const to = linked ? await sharedPlace(clone) : { root, store: familyStore(family) };
  const journey = { from: { root, store: defaultStore }, to, leaving: "Linking" };
  const { position, ...copied } = await moveHistory(mover, journey, async () => {
    const entry = join(to.store, "clones", `${sha256(linkFile).slice(0, 16)}.json`);
    await writeSettings(entry, { linkFile });
    await writeSettings(linkFile, { family });
  });
  if (retireSource) await deleteStore(defaultStore, position);
  return { family, ...copied, kept: ifKept(defaultStore) };
}

/** The clone takes the linked store's whole history with it, where that store still exists. */
export async function unlink(mover: Mover) {
  requirePerson(mover);
  const clone = await requireClone(mover.cwd);
  if (!(await readLink(clone.linkFile)))
    fail("NOT_FOUND", "This clone is not linked.", "`countersign store list` shows its store.");
  const from = await unless(["FAMILY_FORGOTTEN", "STORE_MISSING"], sharedPlace(clone));
  const to = { root: clone.root, store: clone.defaultStore };
  const copied = from && (await moveHistory(mover, { from, to }, () => rm(clone.linkFile)));
  await rm(clone.linkFile, { force: true });
  return { store: clone.defaultStore, created: copied?.created ?? 0 };
}

/** Copies the ledger to another engine or folder. A clone that used its shared store then uses that. */
export async function move(mover: Mover, address: string, chosen?: string) {
  requirePerson(mover);
  const from = await findPlace(mover.cwd, chosen);
  const to = { root: from.root, ...locate(mover.cwd, address) };
  const clone = await findClone(mover.cwd);
  const switched = clone !== undefined && (await isSharedStoreOf(clone, from.store));
  const store = addressOf(to);
  const journey = { from, to, leaving: "Moving the store" };
  const { position: _, ...copied } = await moveHistory(mover, journey, async () => {
    if (switched) await writeSettings(clone.linkFile, { address: store });
  });
  return { store, switched, ...copied };
}

export async function families() {
  const folder = familyStore("");
  const entries = existsSync(folder) ? await readdir(folder, { withFileTypes: true }) : [];
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  return Promise.all(
    names.map(async (name) => ({ name, store: familyStore(name), clones: await liveClones(name) })),
  );
}

/** Says what would go, unless `confirmed`. */
export async function forget(mover: Mover, name: string, confirmed: boolean) {
  requirePerson(mover);
  const family = parseInput(familyName, name);
  const { store, clones } =
    (await families()).find((each) => each.name === family) ??
    fail("NOT_FOUND", `There is no family "${family}".`, "`countersign store list` shows them.");
  if (clones.length > 0) {
    fail(
      "FAMILY_IN_USE",
      `These clones still use "${family}": ${clones.join(", ")}.`,
      "Run `countersign store unlink` in each.",
    );
  }
  const eventCount = (await unless(["LEDGER_LOST"], headAt({ store }))) ?? 0;
  if (confirmed) await deleteStore(store);
  return { family, store, eventCount, forgotten: confirmed };
}

/** The git folders that are still there, and still name the family. */
async function liveClones(family: string): Promise<string[]> {
  const folder = join(familyStore(family), "clones");
  const live: string[] = [];
  for (const name of existsSync(folder) ? await readdir(folder) : []) {
    const linkFile =
      name.endsWith(".json") && (await readSettings(join(folder, name), member))?.linkFile;
    const linked = linkFile && (await readLink(linkFile));
    if (linked && "family" in linked && linked.family === family) live.push(dirname(linkFile));
  }
  return live;
}

async function isSharedStoreOf(clone: Clone, store: string): Promise<boolean> {
  return (await unless(["FAMILY_FORGOTTEN", "STORE_MISSING"], sharedPlace(clone)))?.store === store;
}
