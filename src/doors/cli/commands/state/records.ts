import { type Command, Option } from "@commander-js/extra-typings";
import { shortId } from "../../../../base/ids.ts";
import { changes } from "../../../../kinds/records/changes.ts";
import { collection, nounOf } from "../../../../kinds/records/collections.ts";
import { propose } from "../../../../kinds/records/edit.ts";
import { history } from "../../../../kinds/records/history.ts";
import { importState } from "../../../../kinds/records/import.ts";
import { list } from "../../../../kinds/records/list.ts";
import { refresh } from "../../../../kinds/records/refresh.ts";
import { remove } from "../../../../kinds/records/remove.ts";
import { heads, resolve } from "../../../../kinds/records/resolve.ts";
import { updateClass } from "../../../../kinds/records/schema/record.ts";
import { show } from "../../../../kinds/records/show.ts";
import type { Proposed } from "../../../../review/schema.ts";
import { command, wholeNumber } from "../../command.ts";
import {
  renderChanges,
  renderHeads,
  renderHistory,
  renderItem,
  renderList,
} from "../../render/state.ts";
import { statusWords } from "../../render/status.ts";
import type { Session } from "../../session.ts";
import { type Lines, next } from "../../terminal.ts";
import { importItems, readItems } from "./files.ts";
import { choicesOf, fieldsToSet, itemsToAdd, pairs } from "./settings.ts";

const TAKE = ["--take <path=side...>", "where both changed a value, the side that stands"] as const;
const SET = ["--set <path=value...>", "where both changed a value, one of your own"] as const;

const inCollection = () =>
  new Option("--collection <name>", "where to look").choices(collection.options);

export function declareRecords(state: Command, session: Session): void {
  command(state, "list", list.summary, "state list --family work --status active")
    .addOption(inCollection())
    .option("--family <family>", "only this primary family")
    .option("--status <status>", "only this status")
    .option("--limit <n>", "how many to list", wholeNumber)
    .option("--after <next>", "go on from an earlier page")
    .action(async (options) => {
      session.print(await session.run(list, options), (result) =>
        renderList(result, "state", 'state propose <id> --set summary="…"'),
      );
    });

  command(state, "show <id>", show.summary, "state show launch --at 2026-04-28")
    .option("--at <point>", "a version, an event, a day or a time")
    .addOption(inCollection())
    .action(async (id, options) =>
      session.print(await session.run(show, { id, ...options }), renderItem),
    );

  command(state, "history <id>", history.summary, "state history launch")
    .addOption(inCollection())
    .option("--limit <n>", "how many versions to list", wholeNumber)
    .option("--before <next>", "go on from an earlier page", wholeNumber)
    .action(async (id, options) =>
      session.print(await session.run(history, { id, ...options }), renderHistory),
    );

  command(state, "heads <id>", heads.summary, "state heads launch")
    .addOption(inCollection())
    .action(async (id, options) =>
      session.print(await session.run(heads, { id, ...options }), renderHeads),
    );

  command(state, "resolve <id>", resolve.summary, "state resolve launch --take status=91d0")
    .option(...TAKE, pairs)
    .option(...SET, pairs)
    .option("--keep <version>", "keep this version whole, and merge nothing")
    .option("--replaces <version...>", "only these; by default, all that compete with it")
    .addOption(inCollection())
    .action(async (id, options) => {
      const resolved = await session.run(resolve, { id, ...options, ...choicesOf(options) });
      session.print({ id, ...resolved }, (safe) => [
        `Version ${shortId(safe.versionId)} takes their place.`,
        next(`state history ${safe.id}`),
      ]);
    });

  command(
    state,
    "propose <id>",
    propose.summary,
    "state propose launch --set status=delayed --evidence 3f9a",
  )
    .option("--set <field=value...>", "replace a field; a list or object is given as JSON", pairs)
    .option("--add <field=item...>", "append to a list, such as open_questions", pairs)
    .option("--evidence <id...>", "events, source events, source refs or records")
    .option("-m, --message <text>", "why; - reads standard input")
    .option("--uncertain <text...>", "what is still in doubt")
    .addOption(new Option("--class <class>", "the kind of update").choices(updateClass.options))
    .option("--revises <proposal>", "make the next revision of a proposal")
    .action(async (id, { set, add, message, uncertain, evidence, revises, ...flags }) => {
      const input = {
        id,
        set: fieldsToSet(set),
        add: itemsToAdd(add),
        message: await session.text(message),
        uncertainty: uncertain,
        updateClass: flags.class,
        evidence,
        revises,
      };
      session.print(await session.run(propose, input), renderProposed);
    });

  command(state, "changes <proposal>", changes.summary, "state changes 3f9a").action(
    async (proposal) => session.print(await session.run(changes, { proposal }), renderChanges),
  );

  command(state, "refresh <proposal>", refresh.summary, "state refresh 3f9a --take status=proposed")
    .option(...TAKE, pairs)
    .option(...SET, pairs)
    .action(async (proposal, options) =>
      session.print(
        await session.run(refresh, { proposal, ...choicesOf(options) }),
        renderProposed,
      ),
    );

  command(state, "import <file...>", importState.summary, "state import records/*.json")
    .option("--replace", "make a new version of whatever differs")
    .action(async (files, { replace }) =>
      importItems(session, await readItems(session, files), replace, "state"),
    );

  command(
    state,
    "remove <id>",
    "Take a record out of use; its history stays",
    "state remove launch",
  )
    .option("--memory", "the id is a fact's")
    .action((id, { memory }) => removeItem(session, memory ? "memory" : "record", id));
}

export async function removeItem(
  session: Session,
  collection: "record" | "memory" | "persona" | "policy",
  id: string,
): Promise<void> {
  session.print(await session.run(remove, { collection, id }), (removed) => [
    `The ${nounOf(collection)} ${removed.id} is out of use.`,
    next(`state history ${collection}:${removed.id}`),
  ]);
}

function renderProposed({ proposalId, title, status, revisionNumber, unchanged }: Proposed): Lines {
  const what = revisionNumber > 1 ? `Revision ${revisionNumber} of` : "Proposed";
  return [
    `${unchanged ? "Already proposed as" : what} ${shortId(proposalId)} (${statusWords(status)}): ${title}`,
    next(`state changes ${shortId(proposalId)}`),
  ];
}
