import * as z from "zod";
import { shortId } from "../../base/ids.ts";
import { type Lines, next, paint, plural, table } from "../../base/terminal.ts";
import { command, group, optional } from "../../store/workspace/command.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import { importCapabilities, importResults, showCapabilities } from "./capability-operations.ts";
import { askInstances, keepAnswer, noteSubject } from "./federation/ask.ts";
import * as packs from "./federation/pack-operations.ts";
import { renderAsked, renderPacks } from "./federation/print.ts";
import { readEntries, readInstanceFiles } from "./files.ts";
import { initInstance, showInstance } from "./instance.ts";
import { showPackage } from "./package.ts";
import { nameIn } from "./refs.ts";
import type { CapabilityPack } from "./schema/capability-pack.ts";
import { federationPack, federationRegistry } from "./schema/federation-pack.ts";

const file = z.string();
const TOKEN = { token: "--token-stdin" };
const COPIES = { copies: "--allow-copies" };

export default [
  group("instance", "Say whose ledger this is, and see what is ready"),
  command("instance init [name]", initInstance, {
    example: "acme --kind company",
    print: renderInstance,
  }),
  command("instance show", showInstance, { print: renderInstance }),
  command("instance package", showPackage, { example: "--json", print: ({ text }) => [text] }),
  command("instance capabilities", showCapabilities, {
    example: "--json",
    print: renderCapabilities,
  }),
  command("instance import <files...>", importCapabilities, {
    summary: "Take State System's capability pack, or its preflight and freshness results",
    example: ["pack.json", "preflight.json freshness.json"],
    omit: ["pack"],
    add: { files: z.array(file) },
    also: [importResults],
    async run(session, { files }) {
      const { pack, results } = await readInstanceFiles(session.cwd, files);
      if (pack) return session.run(importCapabilities, { pack });
      const imported = await session.run(importResults, results);
      await session.print(imported, ({ kept, outdated, readiness }) => [
        `Kept ${plural(kept, "result")}${outdated > 0 ? `, and left out ${outdated} no newer than what is here` : ""}.`,
        ...table(
          readiness.map((it) => [it.connector_ref, it.understanding_status.replaceAll("_", " ")]),
        ),
        next("instance package"),
      ]);
    },
    print: renderCapabilities,
  }),

  group("federation", "Ask other instances, and let them ask this one"),

  command("federation ask <route>", askInstances, {
    example: "projects --about launch",
    also: [keepAnswer],
    add: { keep: optional.boolean("Keep the answer as evidence, if both packs allow it") },
    async run(session, { keep, ...input }) {
      if (!keep) return session.run(askInstances, input);
      await session.print(await session.run(keepAnswer, input), (kept) => [
        ...renderAsked(kept),
        next(`remember "…" --evidence ${shortId(kept.eventId)}`),
      ]);
    },
    print: renderAsked,
  }),

  command("federation add <instance> <address>", packs.addRemoteInstance, {
    example: "acme ../acme --route projects",
    flags: { ...TOKEN, ...COPIES },
    stdin: ["token"],
    print: renderPacks,
  }),

  command("federation grant <instance>", packs.grantRoute, {
    example: "me --route projects --type project",
    flags: { ...COPIES, types: "--type <type...>", records: "--record <id...>" },
    print: renderPacks,
  }),

  command("federation import <file>", packs.importPacks, {
    example: "packs.json",
    omit: ["packs"],
    add: { file },
    async run(session, { file: name }) {
      const schemas = { registry: federationRegistry, entry: federationPack };
      const entries = await readEntries(session.cwd, name, "packs", schemas);
      return session.run(packs.importPacks, { packs: entries });
    },
    print: renderPacks,
  }),

  command("federation locate <instance> <address>", packs.locateInstance, {
    example: "acme https://review.example.com --token-stdin",
    flags: TOKEN,
    stdin: ["token"],
    print: renderPacks,
  }),

  command("federation list", packs.listPacks, { print: renderPacks }),
  command("federation remove <pack>", packs.removePack, {
    example: "me_to_acme.projects",
    print: renderPacks,
  }),

  command("federation note <instance> <subject>", noteSubject, {
    example: 'acme project.atlas --demote -m "No longer mine"',
    print: ({ note }) => [
      note ? `The note is shown wherever ${note.subject_ref} is.` : "Removed the note.",
      next("federation ask <route>"),
    ],
  }),
];

function renderInstance({ instance, disputed }: ResultOf<typeof showInstance>): Lines {
  return [
    ...table([
      ["instance", paint.strong(nameIn(instance.instance_ref))],
      ["title", instance.display_name],
      ["kind", instance.kind],
      ["entity", instance.primary_entity_ref],
      ["sensitivity", instance.sensitivity_default],
      ["governance", instance.governance_refs.join(", ") || "the ledger's own policies"],
    ]),
    disputed && paint.warning("Another declaration competes with this one."),
    next(disputed ? "instance init" : "instance package"),
  ];
}

function renderCapabilities({ pack }: { pack: CapabilityPack }): Lines {
  const connectors = pack.source_connectors;
  return [
    `${paint.strong(pack.identity.name)} declares ${plural(connectors.length, "connector")}.`,
    ...table(
      connectors.map(({ id, connector_type, source_ref }) => [id, connector_type, source_ref]),
    ),
    next(connectors.length > 0 ? "instance package" : "source add git"),
  ];
}
