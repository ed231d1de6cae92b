import { Argument } from "@commander-js/extra-typings";
import { whoIsActing } from "../../../store/workspace/actor.ts";
import { findPlace, withoutPassword } from "../../../store/workspace/place.ts";
import { families, forget, link, move, unlink } from "../../places/family.ts";
import { migrate, setMode } from "../../places/worktree.ts";
import { command, type Declare } from "../command.ts";
import { type Lines, next, paint, plural } from "../terminal.ts";

const RETIRE = ["--retire-source", "delete the old store once the copy is verified"] as const;

// These choose the store, and must work where the present choice cannot be opened.
export default ((program, session) => {
  const store = command(program, "store", "Choose where the ledger lives", "store list");
  const mover = async () => {
    const { cwd } = session;
    return { ...(await whoIsActing(cwd)), cwd, report: (line: string) => session.note(line) };
  };

  command(store, "list", "Show the store in use, and your families", "store list").action(
    async () => {
      const place = await findPlace(session.cwd, session.flags.store).catch((error: Error) =>
        session.note(error.message),
      );
      const result = {
        store: place ? withoutPassword(place.engine ?? place.store) : null,
        families: await families(),
      };
      session.print(result, (found) => [
        found.store && `${paint.faint("in use")}  ${found.store}`,
        ...found.families.flatMap(({ name, clones }) => [
          `${paint.faint("family")}  ${name}, ${plural(clones.length, "clone")}`,
          ...clones.map((clone) => `  ${clone}`),
        ]),
      ]);
    },
  );

  command(
    store,
    "mode",
    "Give this worktree a store of its own, or the clone's again",
    "store mode ephemeral",
  )
    .addArgument(new Argument("<mode>").choices(["ephemeral", "shared"] as const))
    .action(async (mode) => {
      session.print(await setMode(await mover(), mode), (done) => [
        `This worktree is ${done.mode}.`,
        next("status"),
      ]);
    });

  command(
    store,
    "migrate",
    "Copy this worktree's own store into the clone's, and switch",
    "store migrate --retire-source",
  )
    .option(...RETIRE)
    .action(async (options) => session.print(await migrate(await mover(), options), renderCopied));

  command(
    store,
    "link <family>",
    "Share one store between clones on this machine",
    "store link payments",
  )
    .option(...RETIRE)
    .action(async (family, options) =>
      session.print(await link(await mover(), family, options), renderCopied),
    );

  command(
    store,
    "unlink",
    "Go back to the clone's own store, with a copy of the history",
    "store unlink",
  ).action(async () => {
    session.print(await unlink(await mover()), (done) => [
      `Unlinked. ${done.store} gained ${plural(done.created, "event")}.`,
      next("status"),
    ]);
  });

  command(
    store,
    "move <place>",
    "Copy the ledger to another engine, and switch",
    "store move postgres://db.example.com/countersign",
  ).action(async (place) => {
    session.print(await move(await mover(), place, session.flags.store), (done) => [
      done.switched
        ? `This clone now uses ${done.store}.`
        : `Name ${done.store} with --store to use it.`,
      ...renderCopied(done),
    ]);
  });

  command(
    store,
    "forget <family>",
    "Delete a family's store; a dry run unless --yes",
    "store forget payments --yes",
  ).action(async (family) => {
    session.print(await forget(await mover(), family, session.flags.yes ?? false), (done) => [
      `${done.forgotten ? "Deleted" : "This would delete"} ${done.store}, with ${plural(done.eventCount, "event")}.`,
      !done.forgotten && next(`store forget ${done.family} --yes`),
    ]);
  });
}) satisfies Declare;

function renderCopied({
  created,
  eventCount,
  kept,
}: {
  created: number;
  eventCount: number;
  kept?: string | null;
}): Lines {
  return [
    `Copied ${plural(created, "event")}, and verified all ${eventCount}.`,
    kept && `The old store is kept, unused, at ${kept}. No erasure reaches it.`,
    next("status"),
  ];
}
