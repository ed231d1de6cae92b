import { type Command, Option } from "@commander-js/extra-typings";
import { limits } from "../../../../base/limits.ts";
import { list } from "../../../../kinds/records/list.ts";
import { show } from "../../../../kinds/records/show.ts";
import { command } from "../../command.ts";
import { renderItem, renderList } from "../../render/state.ts";
import type { Session } from "../../session.ts";
import { importItems, readItems } from "./files.ts";
import { removeItem } from "./records.ts";
import { pairs } from "./settings.ts";

export function declareDeclarations(program: Command, session: Session): void {
  const policy = group(
    program,
    session,
    "policy",
    "Say what is accepted unasked, held back, or sent to a remote model",
  );
  group(program, session, "persona", "Say who reads and reviews state");

  command(
    policy,
    "set <id>",
    "Write a policy without a file, in place of any of that id",
    "policy set notes --accept memory",
  )
    .addOption(
      new Option("--accept <kind...>", "accept these without a person").choices([
        "state",
        "memory",
        "action",
      ] as const),
    )
    .option(
      "--send <runner=sources...>",
      "let a remote runner have triggers from these sources, separated by commas",
      pairs,
    )
    .action((id, { accept = [], send = [] }) => {
      const value = {
        id,
        accept: accept.map((kind) => ({ kind })),
        send: send.map(([runner, sources]) => ({
          runner,
          sources: sources.split(",").map((source) => source.trim()),
        })),
      };
      return importItems(session, [{ collection: "policy", value }], true, "policy");
    });
}

function group(
  program: Command,
  session: Session,
  collection: "policy" | "persona",
  summary: string,
): Command {
  const parent = command(program, collection, summary, `${collection} list`);
  command(
    parent,
    "add <file...>",
    `Record a ${collection}, or its next revision`,
    `${collection} add ${collection}.json`,
  ).action(async (files) =>
    importItems(session, await readItems(session, files, collection), true, collection),
  );
  command(parent, "list", "List those in use", `${collection} list`).action(async () =>
    session.print(await session.run(list, { collection, limit: limits.pageItems }), (result) =>
      renderList(result, collection, `${collection} add <file>`),
    ),
  );
  command(
    parent,
    "show <id>",
    "Read the current revision, or an earlier one",
    `${collection} show ops`,
  )
    .option("--at <point>", "a version, an event, a day or a time")
    .action(async (id, { at }) =>
      session.print(await session.run(show, { collection, id, at }), renderItem),
    );
  command(
    parent,
    "remove <id>",
    "Take one out of use; its revisions stay",
    `${collection} remove ops`,
  ).action((id) => removeItem(session, collection, id));
  return parent;
}
