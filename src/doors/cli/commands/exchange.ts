import { importFolder } from "../../../interop/pointbreak/import.ts";
import { isPerson } from "../../../store/workspace/actor.ts";
import { exportBundle } from "../../../teams/sync/export.ts";
import { addRemote, listRemotes, removeRemote } from "../../../teams/sync/remote-operations.ts";
import { previewSync, sync } from "../../../teams/sync/sync.ts";
import { command, type Declare, defaultCommand } from "../command.ts";
import { renderFindings, renderLeaving, renderRemotes } from "../render/exchange.ts";
import { renderPointbreak } from "../render/pointbreak.ts";
import { next, plural } from "../terminal.ts";

const REMOTES = `
A remote is a name from \`countersign remote\`, a git remote or its URL, a folder,
another store (its folder, postgres://… or jazz:…), or a server (https://…).
A server's token comes from COUNTERSIGN_TOKEN, or from \`remote add --token-stdin\`.`;

export default ((program, session) => {
  const failFor = ({ problems }: { problems: unknown[] }) => {
    if (problems.length > 0) process.exitCode = 1;
  };

  command(program, "export <dir>", exportBundle.summary, "export ../ledger --subject 3f9a")
    .option("--subject <id...>", "only these proposals, documents or records, and what they cite")
    .action(async (folder, { subject }) => {
      const result = await session.run(exportBundle, { folder, subjects: subject });
      session.print(result, (done) => [
        `Exported ${plural(done.created, "event")} to ${done.folder}; ${done.existing} there already.`,
        ...renderFindings(done),
        next(`import ${done.folder}  (in the other clone)`),
      ]);
      failFor(result);
    });

  command(program, "import <dir>", importFolder.summary, "import ../ledger").action(
    async (folder) => {
      const result = await session.run(importFolder, { folder });
      session.print(
        result,
        (done) =>
          renderPointbreak(done) ?? [
            `Imported ${plural(done.created, "event")}; ${done.existing} here already.`,
            ...renderFindings(done),
            next("inbox"),
          ],
      );
      failFor(result);
    },
  );

  command(program, "sync [remote]", sync.summary, "sync origin")
    .option("--pull", "only receive; send nothing")
    .option("--full", "compare everything, not only what is new since the last sync")
    .addHelpText(
      "after",
      `${REMOTES}\nWith none, it is the only named remote, or else git's origin.`,
    )
    .action(async (remote, { pull, full }) => {
      const preview = !pull && (await session.run(previewSync, { remote }));
      // An agent is not asked, since the operation would refuse its yes.
      if (preview && preview.first && isPerson((await session.caller()).actor))
        await session.confirm(renderLeaving(preview), "Send it?");
      const result = await session.run(sync, { remote, pull, full });
      session.print(result, (done) => [
        done.created > 0 || done.problems.length > 0
          ? `Received ${plural(done.received, "event")} from ${done.remote}, and sent ${done.sent}.`
          : `Up to date with ${done.remote}.`,
        ...renderFindings(done),
        done.received > 0 ? next("inbox") : done.sent > 0 && next("sync  (in the other clones)"),
      ]);
      failFor(result);
    });

  const remote = command(program, "remote", "Name the places that you sync with", "remote");
  defaultCommand(remote, "list", listRemotes.summary, "remote list").action(async () =>
    session.print(await session.run(listRemotes, {}), renderRemotes),
  );

  command(remote, "add <name> <address>", addRemote.summary, "remote add team ../shared/ledger")
    .option(
      "--token-stdin",
      "read a server's token from standard input, and keep it in your own folder",
    )
    .addHelpText("after", REMOTES)
    .action(async (name, address, { tokenStdin }) => {
      const token = tokenStdin && (await session.text("-"));
      session.print(await session.run(addRemote, { name, address, token }), renderRemotes);
    });

  command(remote, "remove <name>", removeRemote.summary, "remote remove team").action(
    async (name) => session.print(await session.run(removeRemote, { name }), renderRemotes),
  );
}) satisfies Declare;
