import * as z from "zod";
import { clientNames } from "../../../agents/clients/index.ts";
import { customCommand, optional } from "../../../store/workspace/command.ts";
import { runHook } from "../hook.ts";

export default [
  customCommand("hook <client>", "Answer a client's hook, whose event is on standard input", {
    example: "codex",
    fields: {
      client: z.enum(clientNames),
      wait: optional.boolean("At the end of a turn, wait for the decision"),
      guard: optional.boolean("Refuse a push of commits that the gate would fail"),
    },
    run: (session, { client, ...flags }) =>
      runHook(client, {
        ...flags,
        store: session.flags.store,
        cwd: session.flags.C && session.cwd,
      }),
  }),
];
