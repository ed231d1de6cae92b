import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { type Lines, next, paint, plural } from "../../../base/terminal.ts";
import {
  command,
  customCommand,
  group,
  optional,
  type Session,
} from "../../../store/workspace/command.ts";
import { addressOf, findPlace } from "../../../store/workspace/place.ts";
import { whoIsActing } from "../../../trust/identity.ts";
import { restore } from "../../../upkeep/health/backup.ts";
import { families, forget, link, move, unlink } from "../../places/family.ts";
import { migrate, setMode } from "../../places/worktree.ts";

const family = z.string();
const retireSource = optional.boolean("Delete the old store once the copy is verified");

// These choose the store, and must work where the present choice cannot be opened.
export default [
  command("restore [file]", restore, {
    example: "~/backups/ledger.sqlite",
    add: {
      file: optional.string("A backup"),
      afresh: optional.boolean("With no backup: give up what the ledger has lost, and go on"),
    },
    async run(session, { file, replace = session.flags.yes, afresh = false }) {
      if (afresh === (file !== undefined))
        fail("INVALID_INPUT", "Name a backup, or give --afresh.", "Give exactly one of them.");
      const { lossAt, restoreLost, startAfresh } = await import("../../places/recover.ts");
      const place = await findPlace(session.cwd, session.flags.store);
      const done =
        file === undefined
          ? await startAfresh(await mover(session), place)
          : !place.engine && (await lossAt(place))
            ? await restoreLost(await mover(session), place, file)
            : await session.run(restore, { file, replace });
      await session.print(done, ({ eventCount, replaced }) => [
        `${afresh ? "Started afresh, with" : "Verified and restored"} ${plural(eventCount, "event")}.`,
        replaced && `The earlier ledger is kept at ${replaced}`,
        next("status"),
      ]);
    },
  }),

  group("store", "Choose where the ledger lives"),

  customCommand("store list", "Show the store in use, and your families", {
    async run(session) {
      const place = await findPlace(session.cwd, session.flags.store).catch((error: Error) =>
        session.note(error.message),
      );
      return {
        store: place ? addressOf(place) : null,
        families: await families(),
      };
    },
    print: (found) => [
      found.store && `${paint.faint("in use")}  ${found.store}`,
      ...found.families.flatMap(({ name, clones }) => [
        `${paint.faint("family")}  ${name}, ${plural(clones.length, "clone")}`,
        ...clones.map((clone) => `  ${clone}`),
      ]),
    ],
  }),

  customCommand(
    "store mode <mode>",
    "Give this worktree a store of its own, or the clone's again",
    {
      example: "ephemeral",
      fields: { mode: z.enum(["ephemeral", "shared"]) },
      run: async (session, { mode }) => setMode(await mover(session), mode),
      print: ({ mode }) => [`This worktree is ${mode}.`, next("status")],
    },
  ),

  customCommand("store migrate", "Copy this worktree's own store into the clone's, and switch", {
    example: "--retire-source",
    fields: { retireSource },
    run: async (session, options) => migrate(await mover(session), options),
    print: (done) => renderCopied(done),
  }),

  customCommand("store link <family>", "Share one store between clones on this machine", {
    example: "payments",
    fields: { family, retireSource },
    run: async (session, { family, ...options }) => link(await mover(session), family, options),
    print: (done) => renderCopied(done),
  }),

  customCommand("store unlink", "Go back to the clone's own store, with a copy of the history", {
    run: async (session) => unlink(await mover(session)),
    print: ({ store, created }) => [
      `Unlinked. ${store} gained ${plural(created, "event")}.`,
      next("status"),
    ],
  }),

  customCommand("store move <place>", "Copy the ledger to another engine, and switch", {
    example: "postgres://db.example.com/countersign",
    fields: { place: z.string() },
    run: async (session, { place }) => move(await mover(session), place, session.flags.store),
    print: (done) => [
      done.switched
        ? `This clone now uses ${done.store}.`
        : `Name ${done.store} with --store to use it.`,
      ...renderCopied(done),
    ],
  }),

  customCommand("store forget <family>", "Delete a family's store; a dry run unless --yes", {
    example: "payments --yes",
    fields: { family },
    run: async (session, { family }) =>
      forget(await mover(session), family, session.flags.yes ?? false),
    print: (done) => [
      `${done.forgotten ? "Deleted" : "This would delete"} ${done.store}, with ${plural(done.eventCount, "event")}.`,
      !done.forgotten && next(`store forget ${done.family} --yes`),
    ],
  }),
];

async function mover(session: Session) {
  const { cwd } = session;
  return { ...(await whoIsActing(cwd)), cwd, report: session.note.bind(session) };
}

function renderCopied(done: { created: number; eventCount: number; kept?: string | null }): Lines {
  return [
    `Copied ${plural(done.created, "event")}, and verified all ${done.eventCount}.`,
    done.kept && `The old store is kept, unused, at ${done.kept}.`,
    next("status"),
  ];
}
