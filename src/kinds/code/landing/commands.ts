import { shortId } from "../../../base/ids.ts";
import { next, paint } from "../../../base/terminal.ts";
import { command } from "../../../store/workspace/command.ts";
import { land } from "./land.ts";
import { abbreviated, renderWhy } from "./print.ts";
import { why } from "./why.ts";

export default [
  command("land <proposal>", land, {
    example: "3f9a",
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
