// Installs and builds whatever is missing or out of date. All that it prints goes to standard
// error, so `npm start -- --json …` stays clean.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesUnder = (folder) =>
  existsSync(join(root, folder))
    ? readdirSync(join(root, folder), { recursive: true }).map((path) => join(folder, path))
    : [];

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.error("Installing dependencies…");
  // Every dependency ships its binaries, so no install script and no compiler is needed.
  // Under `npm install --global`, this npm would otherwise inherit that flag.
  const flags = "--no-global --include=dev --no-save --ignore-scripts --loglevel=error";
  const install = `npm install ${flags}`;
  const { status } = spawnSync(install, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
  const now = new Date();
  utimesSync(join(root, "node_modules/.package-lock.json"), now, now);
}

const { buildPages, buildProgram } = await import("./build.js");
const shared = ["package.json", "package-lock.json", ...filesUnder("scripts")];

for (const [stamp, folder, build] of [
  ["dist/.program-built", "src", buildProgram],
  ["dist/.pages-built", "web", buildPages],
]) {
  const sources = [...shared, ...filesUnder(folder)].filter((path) => !path.endsWith(".test.js"));
  const builtAt = process.argv.includes("--force") ? 0 : changedAt(stamp);
  if (sources.every((path) => changedAt(path) < builtAt)) continue;
  console.error(`Building ${folder}/…`);
  await build(root);
  writeFileSync(join(root, stamp), "");
}
