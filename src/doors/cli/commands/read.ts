import { shortId } from "../../../base/ids.ts";
import { show } from "../../../evidence/stream/show.ts";
import { diff } from "../../../review/diff.ts";
import { wait } from "../../../review/wait.ts";
import { command, type Declare, seconds } from "../command.ts";
import { renderEvent, renderEvents } from "../render/events.ts";
import { renderProposal } from "../render/proposal.ts";
import { harmless, indent, paint } from "../terminal.ts";
import { waitFor } from "../wait-for.ts";

export default ((program, session) => {
  command(program, "show <id>", show.summary, "show 3f9a").action(async (id) => {
    session.print(await session.run(show, { id }), (shown) => {
      if (shown.object === "proposal") return renderProposal(shown);
      if (shown.object === "event") return renderEvent(shown);
      return [
        `${paint.accent(shown.kind ?? "subject")} ${shortId(shown.id)}`,
        ...shown.heads.map(
          (head) => `\n${paint.strong(`Version ${shortId(head.id)}`)}\n${indent(head.text)}`,
        ),
        "",
        ...renderEvents(shown.events),
      ];
    });
  });

  command(program, "diff <proposal>", diff.summary, "diff 3f9a | git apply")
    .option("--since-review", "only what changed since you last reviewed it, without any rebase")
    .option("--since <revision>", "the same, since this revision")
    .action(async (proposal, options) => {
      const result = await session.run(diff, { ...options, proposal });
      if (result.since && !result.patch)
        session.note(`Nothing has changed since revision ${shortId(result.since)}.`);
      const patch = Buffer.from(result.patch, result.encoding);
      session.printExact(patch, result, () =>
        harmless(patch.toString()).trimEnd().split("\n").map(paintPatchLine),
      );
    });

  command(program, "wait <proposal>", wait.summary, "wait 3f9a --timeout 600")
    .option("--timeout <seconds>", "give up after this long", seconds)
    .addHelpText("after", "\nExits 0 if accepted, 3 if decided otherwise, and 4 if still open.")
    .option("--until-decided", "go on when a blocking question is answered")
    .action((proposal, flags) => waitFor(session, { proposal, ...flags }));
}) satisfies Declare;

function paintPatchLine(line: string): string {
  if (/^(diff |--- |\+\+\+ )/.test(line)) return paint.strong(line);
  if (line.startsWith("@@")) return paint.accent(line);
  if (line.startsWith("+")) return paint.good(line);
  return line.startsWith("-") ? paint.bad(line) : line;
}
