import type { Launch, stopTree } from "../base/child.ts";

export type Verdict = { ended: number | string } | { notStarted: string };

/**
 * The whole source of the small process that stands between Countersign and a runner's program.
 * It outlives a SIGKILL of Countersign just long enough to end the program and all that it started.
 * It is passed to `node -e` as text, so it can use nothing from outside its own body.
 */
export function warden(endAll: typeof stopTree): void {
  const { spawn } = process.getBuiltinModule("node:child_process");
  const { mkdtempSync, rmSync } = process.getBuiltinModule("node:fs");
  const { tmpdir } = process.getBuiltinModule("node:os");
  const path = process.getBuiltinModule("node:path");
  const isWindows = process.platform === "win32";

  process.once("message", ({ command, args, options }: Launch) => {
    const cwd = mkdtempSync(path.join(tmpdir(), "countersign-run-"));
    const child = spawn(command, args, { ...options, cwd, stdio: "inherit", detached: !isWindows });
    const stop = () => child.pid && endAll(-child.pid, "SIGKILL");
    const leave = (verdict: Verdict) => {
      stop();
      rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
      process.send?.(verdict, () => process.exit());
    };
    child.on("error", ({ message }) => leave({ notStarted: message }));
    child.on("exit", (code, signal) => leave({ ended: code ?? String(signal) }));
    for (const cause of ["message", "disconnect", "SIGTERM", "SIGHUP"]) process.on(cause, stop);
    if (!process.connected) stop();
  });
}
