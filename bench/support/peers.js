import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const bench = join(import.meta.dirname, "..");

export function npm(command) {
  execSync(`npm ${command}`, { cwd: bench, stdio: ["ignore", 2, 2] });
}

/** The path of a file in one of the packages of bench/package.json, which are installed if need be. */
export function peerFile(path) {
  const file = join(bench, "node_modules", path);
  if (!existsSync(file)) npm("ci --ignore-scripts");
  return file;
}
