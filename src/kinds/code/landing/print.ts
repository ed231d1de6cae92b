import { shortId } from "../../../base/ids.ts";
import { type Lines, next, paint, plural, table } from "../../../base/terminal.ts";
import { renderRecord } from "../../../review/commands/print.ts";
import type { ResultOf } from "../../../store/workspace/operation.ts";
import { codeKind } from "../kind.ts";
import { listPaths } from "../paths.ts";
import { gate } from "./gate.ts";
import { why } from "./why.ts";

type Gated = ResultOf<typeof gate>;

export const abbreviated = (commit: string) => commit.slice(0, 7);

export function renderGated({ base, head, commits, unknownSigners }: Gated): Lines {
  const range = `${base ? `${abbreviated(base)}..` : ""}${abbreviated(head)}`;
  if (commits.length === 0) return [`${range} holds no commits.`];
  const failed = commits.filter(({ covered }) => !covered);
  const unreviewed = failed.find(({ by }) => by === null);
  // A review of the whole range would again leave out what comes and goes within it.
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
  if (unseen.length > 0)
    return paint.bad(`not covered: no review showed its change to ${listPaths(unseen, 2)}`);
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

export function renderWhy(result: ResultOf<typeof why>): Lines {
  const { path, line, commit, proposals, lines, note } = result;
  const titles = new Map(proposals.map(({ id, title }) => [id, `${shortId(id)}  ${title}`]));
  const runs = lines.map(({ start, end, proposals: ids }) => [
    `  ${start}${end > start ? `-${end}` : ""}`,
    ids.map((id) => titles.get(id)).join("; ") || paint.warning("no review"),
  ]);
  const [latest] = proposals;
  const origin = commit ? `came with commit ${abbreviated(commit)}` : "is not committed";
  return [
    line === null ? paint.accent(path) : `${paint.accent(`${path}:${line}`)} ${origin}.`,
    ...table(runs),
    note,
    ...proposals.flatMap((proposal) => ["", ...renderRecord(proposal, codeKind.steps)]),
    latest && next(`diff ${shortId(latest.placedIn)}`),
  ];
}
