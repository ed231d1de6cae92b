import { readSettings, writeSettings } from "../store/workspace/home.ts";
import { type Place, settingsFileOf } from "../store/workspace/place.ts";
import { type TrustSettings, trustSettings } from "../store/workspace/trust.ts";

export async function readTrustSettings(place: Place): Promise<TrustSettings> {
  return (await readSettings(settingsFileOf(place, "trust"), trustSettings)) ?? {};
}

export async function changeTrustSettings(place: Place, changes: TrustSettings): Promise<void> {
  await writeSettings(settingsFileOf(place, "trust"), {
    ...(await readTrustSettings(place)),
    ...changes,
  });
}
