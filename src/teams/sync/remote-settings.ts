import * as z from "zod";
import { readSettings, writeSettings } from "../../store/workspace/home.ts";
import { type Place, settingsFileOf } from "../../store/workspace/place.ts";

const namedRemotes = z.array(
  z.object({ name: z.string(), address: z.string(), token: z.string().optional() }),
);
type NamedRemotes = z.output<typeof namedRemotes>;

/** They hold passwords and tokens, and say where the ledger goes, so no pull or sync reaches them. */
export async function readRemotes(place: Place): Promise<NamedRemotes> {
  return (await readSettings(settingsFileOf(place, "remotes"), namedRemotes)) ?? [];
}

export function writeRemotes(place: Place, remotes: NamedRemotes): Promise<void> {
  return writeSettings(settingsFileOf(place, "remotes"), remotes);
}
