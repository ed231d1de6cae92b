import { stripVTControlCharacters } from "node:util";
import { shortId } from "../../../base/ids.ts";
import { type Lines, next, paint, plural, shellWord, table } from "../../../base/terminal.ts";
import { renderRecord } from "../../../review/commands/print.ts";
import type { ResultOf } from "../../../store/workspace/operation.ts";
import { codeKind } from "../kind.ts";
import { listPaths } from "../paths.ts";
import { gate } from "./gate.ts";
import type { landAll } from "./land.ts";
import { why } from "./why.ts";

type Gated = ResultOf<typeof gate>;

export const abbreviated = (commit: string) => commit.slice(0, 7);

export function renderLanded({ branch, results }: ResultOf<typeof landAll>): Lines {
  if (results.length === 0) return ["Nothing accepted is left to land.", next("inbox")];
  const rows = results.map(({ proposalId, title, status, commit, created }) => {
    const held = status === "needs_changes" ? "sent back" : "not landed";
    const fate = commit
      ? `${created ? paint.good("landed as") : "already in"} ${abbreviated(commit)}`
      : paint.bad(held);
    return [shortId(proposalId), fate, title];
  });
  const landed = results.filter(({ commit }) => commit).length;
  return [
    ...table(rows),
    ...results.map(({ error }) => error && `\n${error.message}\n${paint.faint(error.hint)}`),
    `\n${landed} of ${plural(results.length, "proposal")} on ${branch}.`,
    landed > 0 && next("gate"),
  ];
}

export function renderGated(gated: Gated): Lines {
  const { base, head, commits, unknownSigners, toEnrol } = gated;
  const range = `${base ? `${abbreviated(base)}..` : ""}${abbreviated(head)}`;
  if (commits.length === 0) return [`${range} holds no commits.`];
  const failed = commits.filter(({ covered }) => !covered);
  const unreviewed = failed.find((each) => each.by === null && !signersOf(each, gated).length);
  // A review of the whole range would leave out what comes and goes within it, and repeat what is covered.
  const isAlone = unreviewed?.unseen.length || (failed.length === 1 && commits.length > 1);
  const alone = unreviewed && isAlone ? abbreviated(unreviewed.commit) : undefined;
  const toPropose = alone ? `${alone}~..${alone}` : range.replace("..", "...");
  const others = unknownSigners.filter(
    ({ actor, did }) => !toEnrol.some((key) => (key.did ? key.did === did : key.actor === actor)),
  );
  return [
    ...table(
      commits.map((each) => [abbreviated(each.commit), verdictOn(each, gated), each.subject]),
    ),
    `\n${commits.length - failed.length} of ${plural(commits.length, "commit")} covered in ${range}.`,
    ...new Set(toEnrol.map(enrolWords)),
    ...(unreviewed ? others.map(unverifiedWords) : []),
    unreviewed && base && next(`propose --range ${toPropose}`),
  ];
}

/** As workflow commands, which GitHub Actions shows on the pull request. */
export function renderAnnotations(gated: Gated): string[] {
  const escaped = (text: string) => stripVTControlCharacters(text).replace(/[%\r\n]/g, encodeURI);
  return gated.commits
    .filter(({ covered }) => !covered)
    .map((each) => {
      const advice = signersOf(each, gated).map(enrolWords);
      const message = [`${each.subject}: ${verdictOn(each, gated)}`, ...advice].join("\n");
      return `::error title=Commit ${abbreviated(each.commit)} is not covered::${escaped(message)}`;
    });
}

function signersOf({ commit }: Gated["commits"][number], { toEnrol }: Gated) {
  return toEnrol.filter((key) => key.commit === commit);
}

function enrolWords({ actor, did }: Gated["toEnrol"][number]): string {
  if (!did) return `${actor} must accept it with a passkey that is enrolled on the base branch.`;
  return `If \`countersign key list\` shows ${actor} this key, enrol it, and commit that on the base branch:\n  countersign key enroll ${shellWord(actor)} ${did}`;
}

function unverifiedWords(signer: Gated["unknownSigners"][number]): string {
  const { actor, did, events, needsPasskey } = signer;
  const cause = needsPasskey
    ? "no passkey that is enrolled at the range's base signed"
    : did
      ? `the key ${did} is not enrolled for them at the range's base`
      : "no signature verifies";
  return paint.warning(`${plural(events, "event")} from ${actor} did not count: ${cause}.`);
}

function verdictOn(commit: Gated["commits"][number], gated: Gated): string {
  const { by, revisions, missingChecks, unseen, spent, objections } = commit;
  const [signer] = signersOf(commit, gated);
  if (signer?.did) return paint.bad("not covered: accepted with a key that is not enrolled");
  if (signer) return paint.bad("not covered: accepted without an enrolled passkey");
  if (unseen.length > 0)
    return paint.bad(`not covered: no review showed its change to ${listPaths(unseen, 2)}`);
  if (objections.length > 0)
    return paint.bad(`not covered: accepted, but refused in ${objections.map(shortId).join(", ")}`);
  if (spent.length > 0)
    return paint.bad(`not covered: ${spent.map(shortId).join(", ")} landed and was undone`);
  if (by === null) return paint.bad("not covered");
  if (by === "merge" || by === "empty")
    return paint.faint(by === "merge" ? "plain merge" : "empty");
  const proposals = revisions.map(({ proposalId }) => shortId(proposalId)).join(", ");
  if (missingChecks.length > 0)
    return paint.bad(`${proposals} has no observed pass of ${missingChecks.join(", ")}`);
  const how = [by === "series" && "in a series", commit.passkey && "with a passkey"];
  return [`${paint.good("covered")} by ${proposals}`, ...how].filter(Boolean).join(", ");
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
