import { homePath, readSettings, writeSettings } from "../store/workspace/home.ts";
import { type Place, storeIdOf } from "../store/workspace/place.ts";
import { type TrustSettings, trustSettings } from "../store/workspace/trust.ts";

export async function readTrustSettings(place: Place): Promise<TrustSettings> {
  return (await readSettings(fileOf(place), trustSettings)) ?? {};
}

export async function changeTrustSettings(place: Place, changes: TrustSettings): Promise<void> {
  await writeSettings(fileOf(place), { ...(await readTrustSettings(place)), ...changes });
}

function fileOf(place: Place): string {
  return homePath("trust", `${storeIdOf(place)}.json`);
}
