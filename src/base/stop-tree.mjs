import { spawnSync } from "node:child_process";

/**
 * Signals a process and all that it started; Windows can only end them outright. As for `kill`, a
 * negative `target` is a process group, which may have outlived its leader.
 * @param {number} target
 * @param {NodeJS.Signals} signal
 */
export function stopTree(target, signal) {
  const root = Math.abs(target);
  if (process.platform === "win32") {
    const taskkill = `${process.env.SystemRoot}\\System32\\taskkill.exe`;
    spawnSync(taskkill, ["/pid", String(root), "/t", "/f"], { windowsHide: true });
    return;
  }

  const listing = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="]).stdout;
  const rows = String(listing ?? "")
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  const ourGroup = rows.find(([pid]) => pid === process.pid)?.[2];
  const members = new Set([root]);
  const targets = new Set([target]);
  for (const member of members) {
    for (const [pid, parent, group] of rows) {
      if (!pid || !group || !(parent === member || targets.has(-group))) continue;
      members.add(pid);
      // Whole groups where we can: that reaches orphans, and whatever started since the listing.
      targets.add(group === ourGroup ? pid : -group);
    }
  }
  for (const each of targets) {
    try {
      process.kill(each, signal);
    } catch {
      // It has ended by itself.
    }
  }
}
