import type * as z from "zod";
import { shortId } from "../../../base/ids.ts";
import { gate } from "../../../kinds/code/landing/gate.ts";
import { land } from "../../../kinds/code/landing/land.ts";
import { why } from "../../../kinds/code/landing/why.ts";
import { listPaths } from "../../../kinds/code/paths.ts";
import { command, type Declare } from "../command.ts";
import { renderRecord } from "../render/proposal.ts";
import type { Session } from "../session.ts";
import { type Lines, next, paint, plural, table } from "../terminal.ts";

type Gated = z.output<typeof gate.output>;

const abbreviated = (commit: string) => commit.slice(0, 7);

export default ((program, session) => {
  command(program, "land <proposal>", land.summary, "land 3f9a")
    .option("-m, --message <text>", "the commit message; by default, the title and description")
    .action(async (proposal, { message }) => {
      const result = await session.run(land, { proposal, message: await session.text(message) });
      session.print(result, ({ created, branch, commit, revisionId }) => [
        `Revision ${shortId(revisionId)} ${created ? "landed as" : "is committed already, up to"} ${paint.accent(abbreviated(commit))} on ${branch}.`,
        next("gate"),
      ]);
    });

  command(
    program,
    "gate [range]",
    gate.summary,
    'gate origin/main..HEAD --require-check "npm test"',
  )
    .option(
      "--require-check <name>",
      "it must have passed, observed; repeat for several",
      (name, names: string[] | undefined) => [...(names ?? []), name],
    )
    .option("--require-enrolled", "count only decisions signed by a key enrolled at the base")
    .option("--from <remote>", "first take the ledger from this remote, as a fresh CI clone must")
    .addHelpText("after", "\nExits 1 unless every commit is covered.")
    .action(async (range, { requireCheck, requireEnrolled, from }) => {
      if (from !== undefined) await pull(session, from);
      const result = await session.run(gate, {
        range,
        requireChecks: requireCheck,
        requireEnrolled,
      });
      session.print(result, renderGated);
      if (!result.ok) process.exitCode = 1;
    });

  command(program, "why <path[:line]>", why.summary, "why src/pay.ts:42").action(async (place) => {
    const [, path = place, line] = /^(.+?):(\d+)(?::\d+)?$/s.exec(place) ?? [];
    const result = await session.run(why, { path, line: line ? Number(line) : undefined });
    session.print(result, renderWhy);
  });
}) satisfies Declare;

/** Which signers count is for `gate` to say, since it reads them from the base of its range. */
async function pull(session: Session, remote: string): Promise<void> {
  const { sync } = await import("../../../teams/sync/sync.ts");
  const done = await session.run(sync, { remote, pull: true });
  session.note(`Received ${plural(done.received, "event")} from ${done.remote}.`);
  for (const { message } of done.problems) session.note(`${message} It was left out.`);
}

function renderGated({ base, head, commits, unknownSigners }: Gated): Lines {
  const range = `${base ? `${abbreviated(base)}..` : ""}${abbreviated(head)}`;
  if (commits.length === 0) return [`${range} holds no commits.`];
  const failed = commits.filter(({ covered }) => !covered);
  const unreviewed = failed.find(({ by }) => by === null);
  // A review of the whole range would again leave out a file that comes and goes within it.
  const alone = unreviewed?.unseen.length ? abbreviated(unreviewed.commit) : undefined;
  const toPropose = alone ? `${alone}~..${alone}` : range.replace("..", "...");
  return [
    ...table(commits.map((each) => [abbreviated(each.commit), verdictOn(each), each.subject])),
    `\n${commits.length - failed.length} of ${plural(commits.length, "commit")} covered in ${range}.`,
    ...(unreviewed ? unknownSigners.map(unverifiedWords) : []),
    unreviewed && base && next(`propose --range ${toPropose}`),
  ];
}

function unverifiedWords({ actor, did, events }: Gated["unknownSigners"][number]): string {
  const cause = did
    ? `the key ${did} is not enrolled for them at the range's base`
    : "no signature verifies";
  return paint.warning(`${plural(events, "event")} from ${actor} did not count: ${cause}.`);
}

function verdictOn(commit: Gated["commits"][number]): string {
  const { by, revisions, missingChecks, unseen, spent } = commit;
  if (unseen.length > 0) return paint.bad(`not covered: no review showed ${listPaths(unseen, 2)}`);
  if (spent.length > 0)
    return paint.bad(`not covered: ${spent.map(shortId).join(", ")} landed and was undone`);
  if (by === null) return paint.bad("not covered");
  if (by === "merge" || by === "empty")
    return paint.faint(by === "merge" ? "plain merge" : "empty");
  const proposals = revisions.map(({ proposalId }) => shortId(proposalId)).join(", ");
  if (missingChecks.length > 0)
    return paint.bad(`${proposals} has no observed pass of ${missingChecks.join(", ")}`);
  return `${paint.good("covered")} by ${proposals}${by === "series" ? ", in a series" : ""}`;
}

function renderWhy({ path, line, commit, proposals, note }: z.output<typeof why.output>): Lines {
  const [latest] = proposals;
  const origin = commit ? `came with commit ${abbreviated(commit)}` : "is not committed";
  return [
    line === null ? paint.accent(path) : `${paint.accent(`${path}:${line}`)} ${origin}.`,
    note,
    ...proposals.flatMap((proposal) => ["", ...renderRecord(proposal)]),
    latest && next(`diff ${shortId(latest.placedIn)}`),
  ];
}
