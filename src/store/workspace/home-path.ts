import { join, resolve } from "node:path";
import envPaths from "env-paths";

/** The user's own folder, for tokens, keys and settings: nothing that a pull could change. */
export function homePath(...parts: string[]): string {
  const home = process.env.COUNTERSIGN_HOME || envPaths("countersign", { suffix: "" }).data;
  return join(resolve(home), ...parts);
}
