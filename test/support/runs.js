import * as z from "zod";
import { runnerNamed } from "../../src/runners/settings.ts";
import { awaitRun, startRun } from "../../src/runners/start.ts";
import { invoke } from "../../src/store/workspace/operation.ts";
import { PERSON } from "./cli.js";
import { openTestStore } from "./store.js";

export const TASK = {
  name: "note.edit",
  instructions: "Edit the note.",
  parts: [
    { role: "instruction", addedBy: "person", text: "Shorten it" },
    { role: "note", title: "Plan", addedBy: "system", text: "We ship on Friday, größe 数据." },
  ],
  output: z.object({ body: z.string() }),
  fixture: () => ({ body: "Friday" }),
  finish: async (_, { body }) => ({ body }),
};

/** A store in which a task can be run, as a feature's operation would run it. */
export async function openRunStore(cwd) {
  const store = await openTestStore(cwd);
  const within = (caller, run) =>
    invoke(
      { name: "note.run", access: "write", input: z.object({}), run },
      { workspace: store.workspace, actor: PERSON, cwd: store.cwd, ...caller },
      {},
    );
  const start = (runner, task, caller) =>
    within(caller, async (call) => startRun(call, await runnerNamed(runner), { ...TASK, ...task }));
  const ended = async (runId) => {
    await within({}, (call) => awaitRun(call, runId));
    return store.person("run.show", { run: runId });
  };
  return { ...store, start, ended, run: async (...args) => ended(await start(...args)) };
}
