import { randomBytes } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import {
  homePath,
  readAllSettings,
  readSettings,
  writeSettings,
} from "../../store/workspace/home.ts";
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

const folderOf = (place: Place) => homePath("tokens", storeIdOf(place));
const fileOf = (place: Place, id: string) => join(folderOf(place), `${id}.json`);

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

export const allGrants = (place: Place) => readAllSettings(folderOf(place), grant);

export function saveGrant(place: Place, saved: Grant): Promise<void> {
  return writeSettings(fileOf(place, saved.id), saved);
}

export function isLive({ revoked, expiresAt }: Grant): boolean {
  return !revoked && Date.now() < Date.parse(expiresAt);
}
