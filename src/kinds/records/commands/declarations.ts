import * as z from "zod";
import { limits } from "../../../base/limits.ts";
import { command, group, optional, pairs } from "../../../store/workspace/command.ts";
import { remove } from "../edit.ts";
import { importState } from "../import.ts";
import { list } from "../list.ts";
import { show } from "../show.ts";
import { readItems, renderImported } from "./files.ts";
import { renderItem, renderList } from "./print.ts";
import { renderRemoved } from "./records.ts";

const commandsFor = (collection: "policy" | "persona", summary: string) => [
  group(collection, summary),

  command(`${collection} list`, list, {
    summary: "List those in use",
    omit: ["collection", "family", "status", "limit"],
    run: (session, input) => session.run(list, { ...input, collection, limit: limits.pageItems }),
    print: (result) => renderList(result, collection, `${collection} add <file>`),
  }),

  command(`${collection} add <files...>`, importState, {
    summary: `Record a ${collection}, or its next revision`,
    example: `${collection}.json`,
    omit: ["items", "replace"],
    add: { files: z.array(z.string()) },
    run: async (session, { files }) =>
      session.run(importState, {
        items: await readItems(session, files, collection),
        replace: true,
      }),
    print: (result) => renderImported(result, collection),
  }),

  command(`${collection} show <id>`, show, {
    summary: "Read the current revision, or an earlier one",
    example: "ops",
    omit: ["collection"],
    run: (session, input) => session.run(show, { ...input, collection }),
    print: renderItem,
  }),

  command(`${collection} remove <id>`, remove, {
    summary: "Take one out of use; its revisions stay",
    example: "ops",
    omit: ["collection"],
    run: (session, { id }) => session.run(remove, { id, collection }),
    print: ({ id }) => renderRemoved(collection, id),
  }),
];

export default [
  ...commandsFor("policy", "Say what is accepted unasked, held back, or sent to a remote model"),
  ...commandsFor("persona", "Say who reads and reviews state"),

  command("policy set <id>", importState, {
    summary: "Write a policy without a file, in place of any of that id",
    example: "notes --accept memory",
    omit: ["items", "replace"],
    flags: { accept: "--accept <kind...>", send: "--send <runner=sources...>" },
    add: {
      id: z.string(),
      accept: z
        .array(z.enum(["state", "memory", "action"]))
        .optional()
        .describe("Accept these without a person; memory stands for facts"),
      send: optional.strings(
        "Let a remote runner have triggers from these sources, separated by commas",
      ),
    },
    run(session, { id, accept = [], send }) {
      const value = {
        id,
        accept: accept.map((kind) => ({ kind })),
        send: pairs(send).map(([runner, sources]) => ({
          runner,
          sources: sources.split(",").map((source) => source.trim()),
        })),
      };
      return session.run(importState, { items: [{ collection: "policy", value }], replace: true });
    },
    print: (result) => renderImported(result, "policy"),
  }),
];
