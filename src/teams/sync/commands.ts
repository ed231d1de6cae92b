import { next, plural } from "../../base/terminal.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { command, group } from "../../store/workspace/command.ts";
import { renderQuarantine } from "../../upkeep/health/print.ts";
import { listQuarantine } from "../../upkeep/health/quarantine.ts";
import { exportBundle } from "./export.ts";
import { renderFindings, renderLeaving, renderRemotes } from "./print.ts";
import { retryQuarantine } from "./receive.ts";
import { addRemote, listRemotes, removeRemote } from "./remote.ts";
import { previewSync, sync } from "./sync.ts";

const REMOTES = `A remote is a name from \`countersign remote\`, a git remote or its URL, a folder,
another store (its folder, postgres://… or jazz:…), or a server (https://…).
A server's token comes from COUNTERSIGN_TOKEN, or from \`remote add --token-stdin\`.`;

const failed = ({ problems }: { problems: unknown[] }) => problems.length > 0;

export default [
  command("export <folder>", exportBundle, {
    example: "../ledger --subject 3f9a",
    flags: { subjects: "--subject <id...>" },
    print: (done) => [
      `Exported ${plural(done.created, "event")} to ${done.folder}; ${done.existing} there already.`,
      ...renderFindings(done),
      next(`import ${done.folder}  (in the other clone)`),
    ],
    failed,
  }),

  command("sync [remote]", sync, {
    example: "origin",
    notes: REMOTES,
    async run(session, input) {
      const preview = !input.pull && (await session.run(previewSync, { remote: input.remote }));
      // An agent is not asked, since the operation would refuse its yes.
      if (preview && preview.first && isPerson((await session.caller()).actor))
        await session.confirm(renderLeaving(preview), "Send it?");
      return session.run(sync, input);
    },
    print: (done) => [
      done.created > 0 || failed(done)
        ? `Received ${plural(done.received, "event")} from ${done.remote}, and sent ${done.sent}.`
        : `Up to date with ${done.remote}.`,
      ...renderFindings(done),
      done.received > 0 ? next("inbox") : done.sent > 0 && next("sync  (in the other clones)"),
    ],
    failed,
  }),

  group("remote", "Name the places that you sync with"),
  command("remote list", listRemotes, { isDefault: true, print: renderRemotes }),
  command("remote add <name> <address>", addRemote, {
    example: "team ../shared/ledger",
    notes: REMOTES,
    flags: { token: "--token-stdin" },
    stdin: ["token"],
    print: renderRemotes,
  }),
  command("remote remove <name>", removeRemote, { example: "team", print: renderRemotes }),

  group("quarantine", listQuarantine.summary),
  command("quarantine list", listQuarantine, { isDefault: true, print: renderQuarantine }),
  command("quarantine retry", retryQuarantine, {
    summary: "Read them again, and release those that now pass",
    print: ({ released, records }) => [
      `Released ${plural(released, "record")}.`,
      ...renderQuarantine({ records }),
    ],
  }),
];
