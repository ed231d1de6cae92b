import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { homePath, readSettings, writeSettings } from "../../store/workspace/home.ts";
import { type Place, storeIdOf } from "../../store/workspace/place.ts";
import { role } from "./roles.ts";

/** What a token lets its holder be. The id is the token's hash; the token itself is kept nowhere. */
export const grant = z.object({
  id: z.string(),
  actor: z.string(),
  role,
  expiresAt: z.iso.datetime({ offset: true }),
  revoked: z.boolean(),
});
export type Grant = z.output<typeof grant>;

export async function issueToken(place: Place, terms: Omit<Grant, "id" | "revoked">) {
  const token = `countersign_${randomBytes(32).toString("base64url")}`;
  const issued = { id: sha256(token), ...terms, revoked: false };
  await saveGrant(place, issued);
  return { token, ...issued };
}

/** Read anew for each request, so that a revocation holds at once. */
export async function grantFor(place: Place, token: string): Promise<Grant | undefined> {
  const found = await readSettings(fileOf(place, sha256(token)), grant);
  return found && isLive(found) ? found : undefined;
}

export async function allGrants(place: Place): Promise<Grant[]> {
  const folder = folderOf(place);
  const names = existsSync(folder) ? await readdir(folder) : [];
  const grants = names
    .filter((name) => name.endsWith(".json"))
    .map((name) => readSettings(join(folder, name), grant));
  return (await Promise.all(grants)).filter((each) => each !== undefined);
}

export function saveGrant(place: Place, saved: Grant): Promise<void> {
  return writeSettings(fileOf(place, saved.id), saved);
}

export function isLive({ revoked, expiresAt }: Grant): boolean {
  return !revoked && Date.now() < Date.parse(expiresAt);
}

function fileOf(place: Place, id: string): string {
  return join(folderOf(place), `${id}.json`);
}

function folderOf(place: Place): string {
  return homePath("tokens", storeIdOf(place));
}
