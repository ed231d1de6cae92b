import { shortId } from "../../../base/ids.ts";
import { next, paint } from "../../../base/terminal.ts";
import { command, optional, wrongUsage } from "../../../store/workspace/command.ts";
import { land, landAll } from "./land.ts";
import { abbreviated, renderLanded, renderWhy } from "./print.ts";
import { why } from "./why.ts";

export default [
  command("land [proposal] -- [command...]", land, {
    example: ["3f9a", "--all", "--all -- npm test"],
    notes: "With --all, exits 1 if any did not land.",
    add: {
      proposal: optional.string("A proposal, for its latest revision, or one revision"),
      command: optional.strings("A check that each result must pass, in a scratch worktree"),
      all: optional.boolean("All that is accepted and has not landed, in order, a commit each"),
    },
    also: [landAll],
    stoppable: true,
    async run(session, { all, proposal, command = [], name, message }) {
      // With --all, the first word after `--` is taken for the proposal.
      const words = all && proposal ? [proposal, ...command] : command;
      const check = { name, command: words.length > 0 ? words : undefined };
      if (name && !check.command) wrongUsage("--name names a check: add `-- <command>`.");
      if (!all) {
        const named = proposal ?? wrongUsage("Name a proposal, or add --all.");
        return session.run(land, { ...check, proposal: named, message });
      }
      if (/^[\da-f]{4,}$/.test(proposal ?? ""))
        wrongUsage("Name a proposal or add --all, not both.");
      if (message) wrongUsage("With --all, each commit takes its proposal's words: drop -m.");
      const result = await session.run(landAll, check);
      if (result.results.some(({ error }) => error)) process.exitCode = 1;
      return session.print(result, renderLanded);
    },
    print: ({ created, branch, commit, revisionId }) => [
      `Revision ${shortId(revisionId)} ${created ? "landed as" : "is committed already, up to"} ${paint.accent(abbreviated(commit))} on ${branch}.`,
      next("gate"),
    ],
  }),

  command("why <path[:line]>", why, {
    example: "src/pay.ts:42",
    omit: ["line"],
    run(session, given) {
      const [, path = given.path, line] = /^(.+?):(\d+)(?::\d+)?$/s.exec(given.path) ?? [];
      return session.run(why, { path, line: line ? Number(line) : undefined });
    },
    print: renderWhy,
  }),
];
