// The process between Countersign and a runner's program. It outlives a SIGKILL of Countersign
// just long enough to end the program and all that it started.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stopTree } from "../base/stop-tree.mjs";

process.once("message", ({ command, args, options }) => {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-run-"));
  const detached = process.platform !== "win32";
  const child = spawn(command, args, { ...options, cwd, stdio: "inherit", detached });
  const stop = () => child.pid && stopTree(-child.pid, "SIGKILL");
  const leave = (verdict) => {
    stop();
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
    process.send(verdict, () => process.exit());
  };
  child.on("error", ({ message }) => leave({ notStarted: message }));
  child.on("exit", (code, signal) => leave({ ended: code ?? signal }));
  for (const cause of ["message", "disconnect", "SIGTERM", "SIGHUP"]) process.on(cause, stop);
  if (!process.connected) stop();
});
