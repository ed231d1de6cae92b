import { shortId } from "../../../base/ids.ts";
import {
  indent,
  type Lines,
  next,
  nextPage,
  paint,
  printable,
  section,
  table,
} from "../../../base/terminal.ts";
import { statusWords } from "../../../review/commands/words.ts";
import { placeOf } from "../../../review/lines.ts";
import { isUndecided } from "../../../review/settle.ts";
import type { ResultOf } from "../../../store/workspace/operation.ts";
import type { changes } from "../changes.ts";
import { nounOf, subjectOf } from "../collections.ts";
import type { Committed } from "../commit/results.ts";
import { changedFields, type FieldChange } from "../compare.ts";
import type { history } from "../history.ts";
import type { list } from "../list.ts";
import { type Collision, describeCollision } from "../merge.ts";
import type { heads as showHeads } from "../resolve.ts";
import { memoryEntry } from "../schema/memory.ts";
import type { JournalEntry } from "../schema/record.ts";
import type { show } from "../show.ts";

const SHOWN_ELSEWHERE = ["id", "summary", "evidence_refs", "latest_journal_entry_id"];
const SUMMARY_CHARACTERS = 100;

export function renderList(listed: ResultOf<typeof list>, noun: string, whenEmpty: string): Lines {
  const { items, next: more } = listed;
  const rows = items.map(({ id, family, status, summary, disputed, stale }) => [
    id,
    paint.faint(family ?? ""),
    disputed || stale ? paint.warning(disputed ? "disputed" : "stale") : (status ?? ""),
    summary === id ? "" : clipped(summary),
  ]);
  return [
    ...table(rows),
    nextPage("--after", more),
    items[0] ? next(`${noun} show ${items[0].id}`) : `There are none.\n${next(whenEmpty)}`,
  ];
}

export function renderItem(shown: ResultOf<typeof show>): Lines {
  const { id, collection, state, version, heads, evidence, proposals, rollups } = shown;
  const rest = Object.entries(state).filter(
    ([field, value]) =>
      !SHOWN_ELSEWHERE.includes(field) && !(Array.isArray(value) && value.length === 0),
  );
  const fields = rest.flatMap(([field, value]) =>
    itemsOf(field, value)
      .flatMap((item) => item.split("\n"))
      .map((line, index) => [index === 0 ? paint.faint(printable(field)) : "", line]),
  );
  const cited = evidence.map(({ ref, event }) => [
    shortId(ref),
    event?.headline ?? paint.faint("not in this ledger"),
  ]);
  const waiting = proposals.map((each) => [shortId(each.id), each.title]);
  return [
    `${paint.strong(id)}  ${paint.faint(`${nounOf(collection)}, version ${shortId(version.id)}`)}`,
    !shown.current && paint.warning(`This is an earlier version, of ${version.occurredAt}.`),
    shown.stale && paint.warning(`Stale: ${shown.stale.reason}`),
    heads.length > 1 &&
      paint.warning(`Disputed: versions ${heads.map(shortId).join(" and ")} compete.`),
    typeof state.summary === "string" && `\n${indent(state.summary)}`,
    "",
    ...table(fields).map((line) => `  ${line}`),
    ...section("Evidence", table(cited)),
    ...section("Waiting for a decision", table(waiting)),
    ...section("Open rollups", table(rollups.map((each) => [each.id, each.summary]))),
    next(
      proposals[0]
        ? `state changes ${shortId(proposals[0].id)}`
        : `state ${heads.length > 1 ? "heads" : "history"} ${addressed(shown)}`,
    ),
  ];
}

/** The first in full is one `state show` away, so each other is shown by how it differs from that. */
export function renderHeads({ heads, collisions, ...item }: ResultOf<typeof showHeads>): Lines {
  const [first, ...others] = heads;
  const id = addressed(item);
  if (!first || others.length === 0) return ["No versions compete.", next(`state show ${id}`)];
  const keep = `state resolve ${id} --keep ${shortId(first.id)} --replaces ${others.map((head) => shortId(head.id)).join(" ")}`;
  const differences = ({ state }: typeof first) =>
    renderFields(
      changedFields({ ...item, before: first.state ?? undefined, after: state ?? undefined }),
    );
  return [
    ...heads.flatMap((head) => [
      `${paint.strong(shortId(head.id))}  ${head.removed ? "removed " : ""}by ${head.actor}  ${paint.faint(head.occurredAt)}`,
      ...(head === first || head.removed ? [] : differences(head).map((line) => indent(line))),
    ]),
    paint.faint(`\nLines marked - are in ${shortId(first.id)}. To keep one whole: \`${keep}\`.`),
    ...renderCollisions(collisions ?? []),
    next(collisions ? `state resolve ${id}${takeFlags(collisions)}` : keep),
  ];
}

function renderCollisions(collisions: Collision[]): Lines {
  return section("Changed by both", collisions.map(describeCollision));
}

function takeFlags(collisions: Collision[]): string {
  return collisions.length > 0 ? " --take <path>=<side>" : "";
}

/** Ids are unique only within a collection, and a bare one means a record first. */
function addressed({ collection, id }: Pick<ResultOf<typeof show>, "collection" | "id">): string {
  return collection === "record" ? id : subjectOf(collection, id);
}

export function renderHistory({ id, versions, next: more }: ResultOf<typeof history>): Lines {
  return [
    ...versions.flatMap((version) => [
      `${paint.strong(shortId(version.id))}  ${version.how} by ${version.decidedBy ?? version.actor}  ${paint.faint(version.occurredAt)}`,
      ...[
        ...version.journal.flatMap(renderEntry),
        ...(version.parents.length > 0 ? renderFields(version.changes) : []),
        ...version.evidence.map((event) =>
          paint.faint(`evidence ${shortId(event.id)}  ${event.headline}`),
        ),
      ].map((line) => indent(line)),
    ]),
    nextPage("--before", more),
    next(`state show ${id} --at ${shortId(versions.at(-1)?.id ?? "<version>")}`),
  ];
}

export function renderChanges(shown: ResultOf<typeof changes>): Lines {
  const { proposalId, revisionId, status, edits, evidence, resolvedEvidence } = shown;
  const isStale = edits.some(({ stale }) => stale);
  const cited = [
    ...resolvedEvidence.map(({ ref, summary }) => [ref, summary]),
    ...evidence.map(({ id, type, headline }) => [`${shortId(id)} ${paint.faint(type)}`, headline]),
  ];
  return [
    paint.strong(shown.title),
    `${statusWords(status)}  ${paint.faint(`state proposal ${shortId(proposalId)}`)}`,
    ...edits.flatMap(({ id, collection, isNew, stale, changes, journal }) =>
      section(
        `${isNew ? "New " : ""}${nounOf(collection)} ${id}${stale ? paint.warning(" (changed since)") : ""}`,
        [...journal.flatMap(renderEntry), ...renderFields(changes)],
      ),
    ),
    ...section("Evidence", table(cited)),
    ...renderCollisions(shown.collisions),
    evidence.length === 0 && paint.warning("\nIt cites no evidence."),
    isStale
      ? next(`state refresh ${shortId(proposalId)}${takeFlags(shown.collisions)}`)
      : isUndecided(status) && next(`accept ${shortId(revisionId)}`),
  ];
}

export function renderCommit({ status, commit, proposalId, missingEvidence }: Committed): Lines {
  const written = [...commit.materialized_snapshot_refs, ...commit.accepted_memory_entry_refs];
  const rollups = commit.queued_rollup_requests.map((each) => [each.state_object_id, each.reason]);
  const missing = missingEvidence.map((each) => [each.needed_ref_or_source, each.summary]);
  const objections = (list: typeof commit.pending_approvals) =>
    list.map(
      ({ proposal_type, target_ref, summary, reason }) =>
        `${[proposal_type, target_ref].join(" ").trim()}: ${clipped(summary)}\n  ${reason}`,
    );
  return [
    `${commit.id}: ${paint.strong(status.replace("_", " "))}`,
    ...section("Refused", objections(commit.rejected_proposals)),
    ...section("Needs approval", status === "rejected" ? [] : objections(commit.pending_approvals)),
    ...section("Written", written),
    ...section("Rollups", table(rollups)),
    ...section("Missing evidence", table(missing)),
    proposalId && next(`state changes ${shortId(proposalId)}`),
  ];
}

function renderEntry({ interpretation, actor_ref, update_class, uncertainty }: JournalEntry) {
  return [
    `${interpretation}  ${paint.faint(`${update_class}, ${actor_ref}`)}`,
    ...uncertainty.map((warning) => `${paint.warning("uncertain:")} ${warning}`),
  ];
}

/** Of a list, only the items that come or go, unless all that changed is their order. */
function renderFields(changes: FieldChange[]): string[] {
  return changes
    .filter(({ bookkeeping }) => !bookkeeping)
    .flatMap(({ field, before, after }) => {
      const [was, is] = [itemsOf(field, before), itemsOf(field, after)];
      const [wasThere, isThere] = [new Set(was), new Set(is)];
      const gone = was.filter((line) => !isThere.has(line));
      const come = is.filter((line) => !wasThere.has(line));
      const [removed, added] = gone.length + come.length > 0 ? [gone, come] : [was, is];
      const lines = [
        ...removed.map((line) => paint.bad(indent(line, "  - "))),
        ...added.map((line) => paint.good(indent(line, "  + "))),
      ];
      return lines.length > 0 ? [paint.accent(printable(field)), ...lines] : [];
    });
}

function itemsOf(field: string, value: unknown): string[] {
  if (value === undefined) return [];
  const cited = field === "citations" && memoryEntry.shape.citations.safeParse(value).data;
  if (cited) return cited.map((each) => [placeOf(each), each.quote].join("\n").trimEnd());
  return (Array.isArray(value) ? value : [value]).map((item) =>
    typeof item === "string" ? item : printable(JSON.stringify(item)),
  );
}

function clipped(text: string): string {
  return text.length > SUMMARY_CHARACTERS
    ? `${text.slice(0, SUMMARY_CHARACTERS).toWellFormed()}…`
    : text;
}
