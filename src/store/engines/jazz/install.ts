import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { fail } from "../../../base/errors.ts";

/** Exact, since Jazz is in beta. package.json names the same version. */
const VERSION = "2.0.0-beta.0";

/**
 * The manifest of the Jazz in `installFolder`, or else beside this program. The folder is what
 * works however Countersign was installed: in a clone, npm will not add an optional peer.
 */
export function findJazz(installFolder: string): string {
  const load = createRequire(import.meta.url);
  const paths = [installFolder, fileURLToPath(new URL(".", import.meta.url))];
  const install = `Run: npm install --ignore-scripts --prefix "${installFolder}" --save-exact jazz-tools@${VERSION}`;
  let manifest: string;
  try {
    manifest = load.resolve("jazz-tools/package.json", { paths });
  } catch {
    return fail("ENGINE_MISSING", "Jazz is optional, and is not installed.", install);
  }
  const { version } = load(manifest);
  if (version === VERSION) return manifest;
  return fail("ENGINE_MISSING", `Jazz ${version} is installed, not ${VERSION}.`, install);
}
