import { onTestFinished } from "vitest";
import { openStore } from "../../src/doors/operations/open.ts";
import { invokeNamed } from "../../src/doors/operations/registry.ts";
import { AGENT, PERSON } from "./cli.js";
import { scratchFolder } from "./folders.js";

/** A real store in this process. `person("inbox")` and `agent("comment", {…})` run operations. */
export async function openTestStore(cwd = scratchFolder()) {
  const workspace = await openStore(cwd);
  onTestFinished(() => workspace.close());
  const as =
    (actor) =>
    (name, input = {}, caller = {}) =>
      invokeNamed(name, { workspace, actor, cwd, ...caller }, input);
  return { workspace, cwd, as, agent: as(AGENT), person: as(PERSON) };
}

/** The code that a call is refused with, or "not refused". */
export function refusal(call) {
  return call.then(
    () => "not refused",
    (error) => error.code ?? Promise.reject(error),
  );
}
