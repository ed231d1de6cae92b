import { statSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { isSecureUrl } from "../../../base/fetch.ts";
import { isStore } from "../../../store/workspace/engines.ts";
import { readSettings, writeSettings } from "../../../store/workspace/home.ts";
import { findPlace, type Place, settingsFileOf } from "../../../store/workspace/place.ts";
import { nameIn } from "../refs.ts";

/** Where other instances are. A synced pack must not be able to send a question elsewhere. */

const TOKEN = /^[!-~]+$/;

const location = z.union([
  z.object({ server: z.url(), token: z.string().optional() }),
  z.object({ folder: z.string() }),
]);
export type Location = z.output<typeof location>;
export type ServerLocation = Extract<Location, { server: string }>;

export async function readLocations(place: Place): Promise<Map<string, Location>> {
  const saved = await readSettings(
    settingsFileOf(place, "federation"),
    z.record(z.string(), location),
  );
  return new Map(Object.entries(saved ?? {}));
}

export async function saveLocation(place: Place, instance: string, at: Location | undefined) {
  const others = Object.fromEntries(await readLocations(place));
  await writeSettings(settingsFileOf(place, "federation"), { ...others, [instance]: at });
}

/** No refusal here quotes the address, which may hold a password. */
export async function parseLocation(cwd: string, address: string, token?: string) {
  if (address.includes("://")) return serverAt(address, token?.trim());
  if (token !== undefined)
    fail("INVALID_INPUT", "Only a server takes a token.", "Leave the token out for a folder.");
  const folder = resolve(cwd, address);
  if (await placeIn(folder)) return { folder };
  return fail(
    "NOT_FOUND",
    "There is no ledger in that folder.",
    "Name the other instance's project folder or store, or its server's https:// address.",
  );
}

/** The store that a folder is or uses, if it exists: asking must never create one. */
export async function placeIn(folder: string): Promise<Place | undefined> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const place = await findPlace(folder, isStore(folder) ? folder : "");
  return place.engine || isStore(place.store) ? place : undefined;
}

/** One for each instance, so that no server is sent another's token. */
export function tokenVariable(instance: string): string {
  return `COUNTERSIGN_TOKEN_${nameIn(instance).toUpperCase().replace(/\W/g, "_")}`;
}

export function tokenFor(instance: string, { token }: ServerLocation): string | undefined {
  const found = process.env[tokenVariable(instance)]?.trim() || token;
  return found && TOKEN.test(found) ? found : undefined;
}

function serverAt(address: string, token: string | undefined): ServerLocation {
  const url = URL.parse(address);
  if (!url || !isSecureUrl(url) || url.href !== `${url.origin}/`) {
    fail(
      "INVALID_INPUT",
      "A server's address must be an https origin, with no password, path or query.",
      "Give one such as https://review.example.com; plain http works only on this machine.",
    );
  }
  if (token !== undefined && !TOKEN.test(token))
    fail("INVALID_INPUT", "That is not a token.", "Give the token alone, as one word.");
  return { server: url.origin, token };
}
