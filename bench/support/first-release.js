import { execFileSync, execSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";

const COMMIT = "3077806";

export const currentBuild = join(import.meta.dirname, "../../dist");

/** The `dist` folder of the first release. It is built from its commit once, in the user's cache. */
export function firstRelease() {
  const { cache } = envPaths("countersign-bench", { suffix: "" });
  const root = join(cache, COMMIT);
  if (!existsSync(root)) {
    console.error(`  Building the first release in ${root}`);
    mkdirSync(cache, { recursive: true });
    const cwd = mkdtempSync(`${root}.unfinished-`);
    const archive = join(cwd, "source.tar");
    execFileSync("git", ["archive", "--output", archive, COMMIT], {
      cwd: join(currentBuild, ".."),
    });
    for (const command of ["tar -xf source.tar", "node scripts/prepare.js"])
      execSync(command, { cwd, stdio: ["ignore", 2, 2] });
    renameSync(cwd, root);
  }
  return join(root, "dist");
}
