import { Readable } from "node:stream";
import { vi } from "vitest";
import { runCommand } from "../../src/doors/cli/run.ts";

/** A command line without the cost of a process. One at a time, since they share its streams. */
export async function runHere(cwd, args, env = {}) {
  const printed = { stdout: "", stderr: "" };
  const spies = Object.keys(printed).map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text) => Boolean((printed[name] += text))),
  );
  // A hook reads its folder from standard input, and the test runner's own never ends.
  spies.push(
    vi
      .spyOn(process, "stdin", "get")
      .mockReturnValue(Readable.from([JSON.stringify({ cwd })], { objectMode: false })),
  );
  const before = { ...process.env };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  try {
    await runCommand(["-C", cwd, ...args]);
    return { ...printed, exitCode: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    for (const name of Object.keys(env)) vi.stubEnv(name, before[name]);
    for (const spy of spies) spy.mockRestore();
  }
}

/** As `as` in cli.js: the command's JSON, with its exit code as `exit`. */
export function asHere(cwd, actor, env) {
  return async (...args) => {
    const { stdout, exitCode } = await runHere(cwd, ["--json", ...args], {
      ...(actor && { COUNTERSIGN_ACTOR: actor }),
      ...env,
    });
    return { ...JSON.parse(stdout), exit: exitCode };
  };
}
