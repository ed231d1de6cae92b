import { fail, unless } from "../../base/errors.ts";
import { hashJson } from "../../base/hash.ts";
import { addComment } from "../../review/comment.ts";
import { commentAdded, commentCorrected, decisionMade } from "../../review/events.ts";
import { placeOf } from "../../review/lines.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import { eventsOf } from "../../store/views/events.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { type Copy, pullFetched } from "./events.ts";
import type { LineComment, Pull } from "./github.ts";
import { markedIn, withoutMark } from "./mark.ts";

/** Something that was said on a pull request. A review's verdict is only words here. */
interface Remark {
  /** Its kind and its id. */
  name: string;
  user: string;
  verb: string;
  body: string;
  onLine?: LineComment;
}

const VERBS: Record<string, string> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "requested changes",
  DISMISSED: "wrote, in a dismissed review",
};

/** Oldest first. */
export async function readRemarks(pull: Pull): Promise<Remark[]> {
  const said = (kind: string, each: Awaited<ReturnType<Pull["conversation"]>>[number]) => {
    const { id, user, body, created_at: createdAt } = each;
    return { name: `${kind} ${id}`, user, verb: "wrote", body, createdAt };
  };
  const remarks = [
    ...(await pull.conversation()).map((each) => said("comment", each)),
    ...(await pull.lineComments()).map((each) => ({ ...said("line", each), onLine: each })),
    ...(await pull.reviews()).flatMap(({ submitted_at: at, state, ...each }) =>
      at && (each.body || VERBS[state])
        ? {
            ...said("review", { ...each, created_at: at }),
            verb: VERBS[state] ?? "wrote",
          }
        : [],
    ),
  ];
  return remarks.sort((one, other) => Date.parse(one.createdAt) - Date.parse(other.createdAt));
}

/** Adds the remarks that are new as comments, and corrects those that were edited or deleted. */
export async function copyRemarks(action: Action, proposalId: string, remarks: Remark[]) {
  const { db } = action.workspace;
  action.guard(proposalId);
  const fetches = eventsOf(db, proposalId, pullFetched);
  const last =
    fetches.at(-1) ?? fail("NOT_FOUND", "The pull request was not stored.", "Try again.");
  const known = new Map(
    fetches.flatMap(({ payload }) => payload.copies).map((copy) => [copy.remark, copy]),
  );
  const revisionAt = new Map(fetches.map(({ payload }) => [payload.head, payload.revision]));
  const comments = eventsOf(db, proposalId, commentAdded);
  const saidHere = [...comments, ...eventsOf(db, proposalId, decisionMade)].map(({ id }) => id);
  const corrections = eventsOf(db, proposalId, commentCorrected);
  /** For each remark, the comment that starts its thread here. */
  const threads = new Map<string, string>();
  const threadOf = (id: string) => comments.find((each) => each.id === id)?.payload.replyTo ?? id;
  const recorded: LedgerEvent[] = [];
  const copies: Copy[] = [];

  const deleted = [...known.keys()]
    .filter((name) => !remarks.some((remark) => remark.name === name))
    .map((name): Remark => ({ name, user: "This", verb: "was deleted on GitHub", body: "" }));

  for (const remark of [...remarks, ...deleted]) {
    const { name, onLine } = remark;
    const digest = hashJson([remark.verb, remark.body]);
    const copy = known.get(name);
    const [own] = markedIn(remark.body, saidHere);
    const held = own ?? copy?.comment;
    if (held) threads.set(name, threadOf(held));
    if (own || copy?.digest === digest) continue;

    const replyTo = threads.get(`line ${onLine?.in_reply_to_id}`);
    const { revision } = last.payload;
    let event: LedgerEvent;
    if (copy) {
      const { comment } = copy;
      const supersedes = corrections.flatMap(({ id, payload }) =>
        payload.comment === comment ? id : [],
      );
      const body = action.text(wordsOf(remark));
      event = action.record(commentCorrected, proposalId, { comment, body, supersedes });
    } else if (onLine && !replyTo) {
      event = await startThread(action, remark, onLine, revisionAt, revision);
    } else {
      // Not `addComment`, which cannot see a thread that this same write starts.
      const body = action.text(wordsOf(remark));
      event = action.record(commentAdded, proposalId, { revision, body, replyTo });
    }
    if (!held) threads.set(name, event.id);
    recorded.push(event);
    copies.push({ remark: name, comment: held ?? event.id, digest });
  }

  if (copies.length > 0) {
    const { url, key, revision, head } = last.payload;
    action.record(pullFetched, proposalId, { url, key, revision, head, copies });
  }
  return recorded[0] ?? last;
}

/** On its lines, in a revision that has them. Otherwise its words say where it was. */
async function startThread(
  action: Action,
  remark: Remark,
  onLine: LineComment,
  revisionAt: ReadonlyMap<string, string>,
  latest: string,
) {
  const { path, commit_id, original_commit_id } = onLine;
  const side = onLine.side === "LEFT" ? "before" : "after";
  const spans = (start: LineComment["line"], end: LineComment["line"]) => {
    if (!end || onLine.subject_type === "file") return undefined;
    // A range may start on the other side, whose numbers mean nothing on this one.
    const isOneSided = (onLine.start_side ?? onLine.side) === onLine.side;
    return { start: (isOneSided && start) || end, end };
  };
  const original = spans(onLine.original_start_line, onLine.original_line);
  const places = [
    { proposal: revisionAt.get(commit_id), lines: spans(onLine.start_line, onLine.line) },
    { proposal: revisionAt.get(original_commit_id), lines: original },
  ];
  const add = (input: Parameters<typeof addComment>[1]) =>
    unless(["NOT_FOUND", "INVALID_INPUT", "CONTENT_UNAVAILABLE"], addComment(action, input));

  for (const { proposal, lines } of places) {
    if (!proposal || !lines) continue;
    const at = { path, side, line: lines.start, endLine: lines.end } as const;
    const added = await add({ proposal, message: wordsOf(remark), ...at });
    if (added) return added;
  }
  const where = `${placeOf({ path, lines: original })} in commit ${original_commit_id.slice(0, 7)}`;
  const loose = { proposal: latest, message: wordsOf({ ...remark, verb: `wrote on ${where}` }) };
  return (await add({ ...loose, path })) ?? addComment(action, loose);
}

function wordsOf({ user, verb, body }: Remark): string {
  const text = withoutMark(body);
  return text ? `${user} ${verb}:\n\n${text}` : `${user} ${verb}.`;
}
