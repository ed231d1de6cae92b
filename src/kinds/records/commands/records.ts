import * as z from "zod";
import { shortId } from "../../../base/ids.ts";
import { type Lines, next } from "../../../base/terminal.ts";
import { renderRelated } from "../../../review/commands/print.ts";
import { statusWords } from "../../../review/commands/words.ts";
import type { Proposed } from "../../../review/schema.ts";
import { command, customCommand, group, optional } from "../../../store/workspace/command.ts";
import { changes, refresh } from "../changes.ts";
import { nounOf } from "../collections.ts";
import { propose, remove } from "../edit.ts";
import { history } from "../history.ts";
import { importState } from "../import.ts";
import { list } from "../list.ts";
import { heads, resolve } from "../resolve.ts";
import { show } from "../show.ts";
import { readItems, renderImported } from "./files.ts";
import { renderChanges, renderHeads, renderHistory, renderItem, renderList } from "./print.ts";
import { choicesOf, fieldsToSet, itemsToAdd } from "./settings.ts";

const CHOICES = {
  take: optional.strings("Where both changed a value, the side that stands"),
  set: optional.strings("Where both changed a value, one of your own"),
};
const CHOICE_FLAGS = { take: "--take <path=side...>", set: "--set <path=value...>" };

export default [
  group("state", "Read, change and review records"),

  command("state list", list, {
    example: "--family work --status active",
    print: (result) => renderList(result, "state", 'state propose <id> --set summary="…"'),
  }),
  command("state show <id>", show, { example: "launch --at 2026-04-28", print: renderItem }),
  command("state history <id>", history, { example: "launch", print: renderHistory }),
  command("state heads <id>", heads, { example: "launch", print: renderHeads }),
  command("state changes <proposal>", changes, { example: "3f9a", print: renderChanges }),

  customCommand("state resolve <id>", resolve.summary, {
    example: "launch --take status=91d0",
    fields: { ...resolve.input.shape, ...CHOICES },
    flags: CHOICE_FLAGS,
    run: async (session, given) => ({
      id: given.id,
      ...(await session.run(resolve, { ...given, ...choicesOf(given) })),
    }),
    print: ({ id, versionId }) => [
      `Version ${shortId(versionId)} takes their place.`,
      next(`state history ${id}`),
    ],
  }),

  command("state propose <id>", propose, {
    example: "launch --set status=delayed --evidence 3f9a",
    flags: {
      set: "--set <field=value...>",
      add: "--add <field=item...>",
      uncertainty: "--uncertain <text...>",
      updateClass: "--class <class>",
    },
    add: {
      set: optional.strings("Replace a field; a list or object is given as JSON"),
      add: optional.strings("Append to a list, such as open_questions"),
    },
    run: (session, { set, add, ...input }) =>
      session.run(propose, { ...input, set: fieldsToSet(set), add: itemsToAdd(add) }),
    print: renderProposed,
  }),

  command("state refresh <proposal>", refresh, {
    example: "3f9a --take status=proposed",
    add: CHOICES,
    flags: CHOICE_FLAGS,
    run: (session, given) => session.run(refresh, { ...given, ...choicesOf(given) }),
    print: renderProposed,
  }),

  command("state import <files...>", importState, {
    example: "records/*.json",
    omit: ["items"],
    add: { files: z.array(z.string()) },
    run: async (session, { files, replace }) =>
      session.run(importState, { items: await readItems(session, files), replace }),
    print: (result) => renderImported(result, "state"),
  }),

  command("state remove <id>", remove, {
    summary: "Take a record out of use; its history stays",
    example: "launch",
    omit: ["collection"],
    add: { memory: optional.boolean("The id is a fact's") },
    run: (session, { id, memory }) =>
      session.run(remove, { id, collection: memory ? "memory" : "record" }),
    print: ({ id }, { memory }) => renderRemoved(memory ? "memory" : "record", id),
  }),
];

export function renderRemoved(collection: z.input<typeof remove.input>["collection"], id: string) {
  return [
    `The ${nounOf(collection)} ${id} is out of use.`,
    next(`state history ${collection}:${id}`),
  ];
}

function renderProposed(result: Proposed): Lines {
  const { proposalId, title, status, revisionNumber, unchanged } = result;
  const what = revisionNumber > 1 ? `Revision ${revisionNumber} of` : "Proposed";
  return [
    `${unchanged ? "Already proposed as" : what} ${shortId(proposalId)} (${statusWords(status)}): ${title}`,
    ...renderRelated(result),
    next(`state changes ${shortId(proposalId)}`),
  ];
}
