import { resolve } from "node:path";
import { type Command, Option } from "@commander-js/extra-typings";
import { shortId } from "../../../base/ids.ts";
import { readJsonFile } from "../../../kinds/records/json-file.ts";
import {
  importCapabilities,
  showCapabilities,
} from "../../../teams/instances/capability-operations.ts";
import { askInstances } from "../../../teams/instances/federation/ask.ts";
import { keepAnswer } from "../../../teams/instances/federation/keep.ts";
import { noteSubject } from "../../../teams/instances/federation/notes.ts";
import * as packs from "../../../teams/instances/federation/pack-operations.ts";
import { readEntries } from "../../../teams/instances/files.ts";
import { initInstance, showInstance } from "../../../teams/instances/instance.ts";
import { showPackage } from "../../../teams/instances/package.ts";
import { capabilityPack } from "../../../teams/instances/schema/capability-pack.ts";
import {
  federationPack,
  federationRegistry,
} from "../../../teams/instances/schema/federation-pack.ts";
import { instanceKind, sensitivity } from "../../../teams/instances/schema/instance.ts";
import { command, type Declare } from "../command.ts";
import { renderAsked, renderPacks } from "../render/federation.ts";
import { renderCapabilities, renderInstance } from "../render/instance.ts";
import type { Session } from "../session.ts";
import { next } from "../terminal.ts";

const TOKEN_HELP = "read its server's token from standard input, and keep it in your own folder";

export default ((program, session) => {
  declareInstance(
    command(
      program,
      "instance",
      "Say whose ledger this is, and see what is ready",
      "instance init",
    ),
    session,
  );
  const federation = command(
    program,
    "federation",
    "Ask other instances, and let them ask this one",
    "federation ask projects",
  );
  declarePacks(federation, session);
  declareAsking(federation, session);
}) satisfies Declare;

function declareInstance(instance: Command, session: Session): void {
  command(instance, "init [name]", initInstance.summary, "instance init acme --kind company")
    .addOption(new Option("--kind <kind>", "project by default").choices(instanceKind.options))
    .option("--title <text>", "its name in full")
    .option("--entity <name>", "who or what it is about; its name by default")
    .addOption(
      new Option("--sensitivity <level>", "follows from the kind").choices(sensitivity.options),
    )
    .option("--governance <policy...>", "the policies that govern outside actions")
    .action(async (name, options) => {
      session.print(await session.run(initInstance, { ...options, name }), renderInstance);
    });

  command(instance, "show", showInstance.summary, "instance show").action(async () => {
    session.print(await session.run(showInstance, {}), renderInstance);
  });

  command(instance, "package", showPackage.summary, "instance package --json")
    .option("--agent <name>", "a persona, or an agent of the capability pack")
    .action(async (options) => {
      session.print(await session.run(showPackage, options), ({ text }) => [text]);
    });

  command(
    instance,
    "capabilities",
    showCapabilities.summary,
    "instance capabilities --json",
  ).action(async () => session.print(await session.run(showCapabilities, {}), renderCapabilities));

  command(
    instance,
    "import <file>",
    importCapabilities.summary,
    "instance import pack.json",
  ).action(async (file) => {
    const pack = await readJsonFile(resolve(session.cwd, file), capabilityPack, file);
    session.print(await session.run(importCapabilities, { pack }), renderCapabilities);
  });
}

function declarePacks(federation: Command, session: Session): void {
  const tokenIf = (isGiven?: true) => isGiven && session.text("-");

  command(
    federation,
    "add <instance> <address>",
    packs.addRemoteInstance.summary,
    "federation add acme ../acme --route projects",
  )
    .requiredOption("--route <name>", "the route that it has granted")
    .option("--allow-copies", "let its answers be kept here, if it allows that too")
    .option("--token-stdin", TOKEN_HELP)
    .action(async (instance, address, { route, allowCopies: copies, tokenStdin }) => {
      const input = { instance, address, route, copies, token: await tokenIf(tokenStdin) };
      session.print(await session.run(packs.addRemoteInstance, input), renderPacks);
    });

  command(
    federation,
    "grant <instance>",
    packs.grantRoute.summary,
    "federation grant me --route projects --type project",
  )
    .requiredOption("--route <name>", "a name for what it may ask")
    .option("--type <type...>", "share every record of these types")
    .option("--record <id...>", "share these records")
    .option("--allow-copies", "let it keep the answers")
    .option("--onward", "also ask this instance's own remotes on the route")
    .action(async (instance, { type: types, record: records, allowCopies: copies, ...rest }) => {
      const input = { ...rest, instance, types, records, copies };
      session.print(await session.run(packs.grantRoute, input), renderPacks);
    });

  command(
    federation,
    "import <file>",
    packs.importPacks.summary,
    "federation import packs.json",
  ).action(async (name) => {
    const file = { name, path: resolve(session.cwd, name) };
    const schemas = { registry: federationRegistry, entry: federationPack };
    const input = { packs: await readEntries(file, "packs", schemas) };
    session.print(await session.run(packs.importPacks, input), renderPacks);
  });

  command(
    federation,
    "locate <instance> <address>",
    packs.locateInstance.summary,
    "federation locate acme https://review.example.com --token-stdin",
  )
    .option("--token-stdin", TOKEN_HELP)
    .action(async (instance, address, { tokenStdin }) => {
      const input = { instance, address, token: await tokenIf(tokenStdin) };
      session.print(await session.run(packs.locateInstance, input), renderPacks);
    });

  command(federation, "list", packs.listPacks.summary, "federation list").action(async () => {
    session.print(await session.run(packs.listPacks, {}), renderPacks);
  });

  command(
    federation,
    "remove <pack>",
    packs.removePack.summary,
    "federation remove me_to_acme.projects",
  ).action(async (pack) => {
    session.print(await session.run(packs.removePack, { pack }), renderPacks);
  });
}

function declareAsking(federation: Command, session: Session): void {
  command(federation, "ask <route>", askInstances.summary, "federation ask projects --about launch")
    .option("--about <text>", "only the summaries that have all these words")
    .option("--keep", "keep the answer as evidence, if both packs allow it")
    .action(async (route, { about, keep }) => {
      if (!keep)
        return session.print(await session.run(askInstances, { route, about }), renderAsked);
      session.print(await session.run(keepAnswer, { route, about }), (kept) => [
        ...renderAsked(kept),
        next(`remember "…" --evidence ${shortId(kept.eventId)}`),
      ]);
    });

  command(
    federation,
    "note <instance> <subject>",
    noteSubject.summary,
    'federation note acme project.atlas --demote -m "No longer mine"',
  )
    .option("-m, --message <text>", "what is shown with the subject")
    .option("--demote", "also list it after the others")
    .option("--remove", "take the note back")
    .action(async (instance, subject, options) => {
      session.print(
        await session.run(noteSubject, { ...options, instance, subject }),
        ({ note }) => [
          note ? `The note is shown wherever ${note.subject_ref} is.` : "Removed the note.",
          next("federation ask <route>"),
        ],
      );
    });
}
