import { shortId } from "../../base/ids.ts";
import { indent, type Lines, next, paint, section, table } from "../../base/terminal.ts";
import type { Session } from "../../store/workspace/command.ts";
import type { LandingStatus } from "../../store/workspace/landing-status.ts";
import type { Steps } from "../../store/workspace/workspace.ts";
import { provenanceWords } from "../../trust/print.ts";
import type { EarlierRejection, ProposalDetail, Related } from "../schema.ts";
import { isAcceptance, isUndecided } from "../settle.ts";
import { sizeWords, statusWords } from "./words.ts";

type Part<Name extends "comments" | "questions" | "checks" | "decisions"> =
  ProposalDetail[Name][number];

type Resemblances = { earlierRejections: EarlierRejection[]; related?: Related[] };

const FAILED_OUTPUT_LINES = 12;

export async function printProposal(
  session: Session,
  proposal: ProposalDetail & Partial<LandingStatus>,
): Promise<void> {
  const steps = await session.stepsOf(proposal.kind);
  await session.print(proposal, (safe) => [
    ...renderRecord(safe, steps),
    ...renderLanding(safe),
    safe.spent
      ? `\nIt has landed and been undone, or the same change was refused, so it needs a new review.\n${next("propose")}`
      : !safe.landed && !safe.landsOn?.commit && nextStep(safe, steps),
  ]);
}

function renderLanding(proposal: Pick<ProposalDetail, "id"> & Partial<LandingStatus>): Lines {
  const { landed, landsOn, stack = [], overlaps = [], objections = [] } = proposal;
  const at = (branch: string, commit: string) => `on ${branch} as ${commit.slice(0, 7)}`;
  const members = stack.map(({ id, title }) => [id === proposal.id ? "this" : shortId(id), title]);
  const rivals = overlaps.map(({ id, title, accepted, paths }) => [
    shortId(id),
    accepted ? "accepted" : "",
    title,
    paint.faint(paths.join(", ")),
  ]);
  const against = objections.map(({ id, actor, reason }) => [shortId(id), actor, reason ?? ""]);
  return [
    ...section("Objections", table(against)),
    ...section("Stack, from the bottom up", table(members)),
    ...section("Changes the same lines as", table(rivals)),
    landed &&
      `\nLanded ${at(landed.branch, landed.commit)}${landed.undone ? ", and undone since" : ""}.`,
    landsOn &&
      `\nNot landed${landsOn.commit ? `, but committed ${at(landsOn.branch, landsOn.commit)}` : ""}.`,
  ];
}

/** All that was said and decided. */
export function renderRecord(proposal: ProposalDetail, steps?: Steps): Lines {
  const { id, title, kind, status, revisions, revisionId } = proposal;
  const numbers = new Map(revisions.map((revision) => [revision.id, revision.number]));
  const by = ({ id, actor, revisionId }: Part<"comments" | "questions" | "checks" | "decisions">) =>
    paint.faint(`${shortId(id)}, ${actor}, revision ${numbers.get(revisionId) ?? "?"}`);
  const prompts = revisions.flatMap(({ number, conversation }) =>
    conversation?.prompt ? `Revision ${number}:\n${indent(conversation.prompt)}` : [],
  );
  const checks = proposal.checks.map((check) => renderCheck(check, by(check)));
  const questions = proposal.questions.map((question) => renderQuestion(question, by(question)));
  const decisions = proposal.decisions.map((made) => renderDecision(made, by(made)));
  const unverified = proposal.unverified.map((made) => renderDecision(made, by(made)));
  const { description, origin } = revisions.find((revision) => revision.id === revisionId) ?? {};

  return [
    paint.strong(title),
    `${statusWords(status)}  ${paint.faint(`${kind} proposal ${shortId(id)}`)}`,
    origin && paint.faint(origin),
    description && `\n${indent(description)}`,
    ...renderRelated(proposal),
    ...section("Revisions", renderRevisions(proposal)),
    ...section("Prompts", prompts),
    ...section("Checks", checks),
    ...section("Questions", questions),
    ...section("Comments", renderThreads(proposal, by, steps)),
    ...section("Decisions", decisions),
    ...section("Unverified decisions, which do not count (see `countersign trust`)", unverified),
  ];
}

/** What was rejected before, and the facts that bear on a change, less those `listed` elsewhere. */
export function renderRelated(
  { earlierRejections, related = [] }: Resemblances,
  listed: { id: string }[] = [],
): string[] {
  const because = (reason: string | null) => (reason ? `:\n${indent(reason)}` : ".");
  const identical = earlierRejections.map(({ match, title, proposalId, actor, reason }) => {
    const what = match === "same" ? "This change" : "Part of this change";
    return `${what} was ${statusWords("rejected")} in ${shortId(proposalId)} (${title}) by ${actor}${because(reason)}`;
  });
  const known = [...listed.map(({ id }) => id), ...earlierRejections.map((it) => it.proposalId)];
  const others = related.filter(({ id }) => !known.includes(id));
  const alike = others
    .filter(({ kind }) => kind === "rejection")
    .map(({ id, title, reason, revisionId }) => {
      const what = revisionId ? `${statusWords("rejected")} in` : "retired as";
      return `Something like this was ${what} ${shortId(id)} (${title})${because(reason)}`;
    });
  const facts = others.filter(({ kind }) => kind === "fact").map(({ id, title }) => [id, title]);
  return [
    ...section("Rejected before", [...identical, ...alike]),
    ...section("Facts that bear on it", table(facts)),
  ];
}

function renderRevisions({ revisions, heads }: ProposalDetail): string[] {
  const headWord = heads.length > 1 ? paint.warning("competing head") : "head";
  return table(
    revisions.map(({ number, id, actor, size, head, status, provenance, conversation }) => [
      String(number),
      shortId(id),
      head ? headWord : paint.faint("superseded"),
      head || status !== "open" ? statusWords(status) : "",
      sizeWords(size),
      [
        paint.faint(actor),
        conversation?.model,
        conversation?.id && `conversation ${conversation.id}`,
        provenanceWords(provenance),
      ]
        .filter(Boolean)
        .join(", "),
    ]),
  );
}

function renderCheck(check: Part<"checks">, by: string): string {
  const { name, exitCode, observed, note, output } = check;
  const result = exitCode === 0 ? paint.good("passed") : paint.bad(`failed (exit ${exitCode})`);
  const tail = exitCode === 0 ? [] : output.trimEnd().split("\n").slice(-FAILED_OUTPUT_LINES);
  const details = [note, ...tail].filter(Boolean).map((line) => `\n  ${line}`);
  return `${name}: ${result}, ${observed ? "observed" : "reported"}  ${by}${details.join("")}`;
}

function renderQuestion({ blocking, status, body, answers }: Part<"questions">, by: string) {
  const given = answers.map(
    (answer) =>
      `\n  ${answer.replaced ? "replaced answer" : "answer"}  ${paint.faint(`${shortId(answer.id)}, ${answer.actor}`)}\n${indent(answer.body, "    ")}`,
  );
  const state = status === "answered" ? status : paint.warning(status);
  return `${blocking ? "blocking" : "advisory"}, ${state}  ${by}\n${indent(body)}${given.join("")}`;
}

function renderThreads(
  { comments }: ProposalDetail,
  by: (comment: Part<"comments">) => string,
  steps?: Steps,
): string[] {
  const threads = new Map<string, string[]>();
  for (const comment of comments) {
    const start = comment.replyTo ?? comment.id;
    const text = comment.replyTo
      ? indent(`reply  ${by(comment)}\n${renderBody(comment)}`)
      : `${placeOf(comment)}  ${by(comment)}\n${renderBody(comment)}${renderSuggestion(comment, steps?.applySuggestion)}`;
    threads.set(start, [...(threads.get(start) ?? []), text]);
  }
  return [...threads.values()].flat();
}

function placeOf(comment: Part<"comments">): string {
  const { current, outdated, side, track, actor, resolved } = comment;
  const [was, now] = [placeWords(comment), placeWords(current ?? comment)];
  return [
    paint.accent(now),
    side === "before" && comment.lines && "(before)",
    now !== was && paint.faint(`(was ${was})`),
    outdated && paint.warning("outdated"),
    track !== actor && `[${track}]`,
    resolved && paint.good("resolved"),
  ]
    .filter(Boolean)
    .join(" ");
}

function placeWords({ path, lines }: Pick<Part<"comments">, "path" | "lines">): string {
  if (!lines) return path ?? "whole change";
  const isRange = lines.end > lines.start;
  const numbers = isRange ? `${lines.start}-${lines.end}` : lines.start;
  return path ? `${path}:${numbers}` : `${isRange ? "lines" : "line"} ${numbers}`;
}

function renderSuggestion({ id, suggestion, outdated }: Part<"comments">, apply?: string): string {
  if (suggestion === null) return "";
  const how = apply && !outdated ? paint.faint(` (countersign ${apply} ${shortId(id)})`) : "";
  if (suggestion === "") return `\n  Suggests deleting these lines${how}`;
  return `\n  Suggests instead${how}:\n${paint.good(indent(suggestion, "  + "))}`;
}

function renderBody({ quote, body, wordings }: Part<"comments">): string {
  const current = wordings.filter((wording) => wording.current).map((wording) => wording.body);
  const text =
    current.length > 1
      ? current.join(`\n${paint.warning("or, in a competing correction:")}\n`)
      : body;
  return `${quote === null ? "" : `${paint.faint(indent(quote, "  | "))}\n`}${indent(text)}`;
}

function renderDecision({ value, body, replaced, provenance }: Part<"decisions">, by: string) {
  return `${statusWords(value)}${replaced ? " (replaced)" : ""}  ${by}, ${provenanceWords(provenance)}${body ? `\n${indent(body)}` : ""}`;
}

function nextStep(proposal: ProposalDetail, steps?: Steps) {
  const { id, status, heads, revisionId, revisions, questions, decisions } = proposal;
  const question = questions.find((each) => each.status === "open");
  if (question) return next(`answer ${shortId(question.id)} -m "…"`);
  if (status === "ambiguous") {
    const disputed = decisions.filter((each) => !each.replaced && each.revisionId === revisionId);
    const replaced = [
      ...heads.filter((head) => head !== revisionId),
      ...disputed.map((each) => each.id),
    ];
    return next(
      `accept|reject|request-changes ${shortId(revisionId)} --replaces ${replaced.map(shortId).join(" ")}`,
    );
  }
  const revision = shortId(revisionId);
  const thenDecide = `\n${paint.faint("Then:")} countersign accept|request-changes|reject ${revision}`;
  const isNextRound = decisions.some((each) => each.revisionId !== revisionId);
  const diff = `diff ${revision}${isNextRound ? " --since-review" : ""}`;
  if (isUndecided(status))
    return next(steps?.read ? `${steps.read} ${revision}` : diff) + thenDecide;
  const { landable } = revisions.find((each) => each.id === revisionId) ?? {};
  if (isAcceptance(status)) return landable && next(`land ${shortId(id)}`);
  if (status === "needs_clarification") return next(`comment ${shortId(id)} -m "…"`);
  return status === "needs_changes" && steps?.revise && next(`${steps.revise} ${shortId(id)}`);
}
