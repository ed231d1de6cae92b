import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { hashJson } from "../../base/hash.ts";
import { shortId } from "../../base/ids.ts";
import { type Revision, revisionProposed } from "../../review/events.ts";
import { diffLines } from "../../review/lines.ts";
import { findChange, findTarget, loadReview } from "../../review/load.ts";
import { carryOver } from "../../review/merge.ts";
import { describeProposed, type Proposal, recordRevision } from "../../review/propose.ts";
import { requireAuthor } from "../../review/revise.ts";
import { proposed } from "../../review/schema.ts";
import type { Review } from "../../review/settle.ts";
import { requireHeads } from "../../review/versions.ts";
import type { View } from "../../store/views/view.ts";
import { act, type Outcome } from "../../store/workspace/action.ts";
import { foldEach } from "../../store/workspace/feature.ts";
import { idInput, messageInput, titleInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action, Workspace } from "../../store/workspace/workspace.ts";
import { redactedFor, refuseRedacted } from "../../trust/secrets/redaction.ts";
import { sizeOf } from "./hunks.ts";
import { findDocument, findVersion, isSameText, shownText, type Text } from "./load.ts";
import { reword } from "./save.ts";
import {
  bodyInput,
  DOCUMENT,
  type DocumentChange,
  type DocumentVersion,
  documentChange,
} from "./schema.ts";

export const documentProposalsView: View = {
  name: "document_proposals",
  version: 1,
  tables: {
    document_proposals: `
      CREATE TABLE document_proposals (document TEXT, proposal TEXT, UNIQUE (document, proposal))`,
  },
  hashed: ["SELECT document, proposal FROM document_proposals ORDER BY document, proposal"],
  ...foldEach(revisionProposed, (db, { subject, payload }) => {
    const change = payload.kind === DOCUMENT && documentChange.safeParse(payload.change).data;
    if (!change || !change.document) return;
    db.run("INSERT OR IGNORE INTO document_proposals VALUES (?, ?)", change.document, subject);
  }),
};

/** Oldest first. */
export async function proposalsOn({ db }: Workspace, documentId: string): Promise<Review[]> {
  await db.including(documentProposalsView);
  const sql = "SELECT proposal FROM document_proposals WHERE document = ? ORDER BY rowid";
  return db
    .all<{ proposal: string }>(sql, documentId)
    .flatMap(({ proposal }) => loadReview(db, proposal) ?? []);
}

export const proposeDocument = defineOperation({
  name: "doc.propose",
  summary: "Propose a new text for a document",
  access: "write",
  input: z.object({
    document: idInput,
    base: idInput.describe("The version that was edited; it must be a head"),
    body: bodyInput.optional().describe("The whole new body"),
    title: titleInput.optional().describe("A new title for the document"),
    summary: titleInput.optional().describe("One line for the inbox"),
    description: messageInput.optional(),
    evidence: z.array(idInput).default([]).describe("Events that the edit rests on"),
    revises: idInput.optional().describe("By default, your proposal that was sent back, if any"),
    new: z.boolean().default(false).describe("Start a proposal even where one could be revised"),
  }),
  output: proposed.extend({ documentId: z.string() }),
  async run(call, { title, body, summary, ...input }) {
    const outcome = await act(call, async (action) => {
      const { db, document } = findDocument(call.workspace, input.document);
      const base = findVersion(db, document.id, input.base);
      action.guard(document.id);
      requireHeads(db, document.id, [base.id]);
      if (input.revises)
        requireAuthor(action, (await findTarget(call.workspace, input.revises)).review);
      const revises = input.revises ?? (input.new ? undefined : await sentBack(action, base));
      return proposeText(action, base, { title, body }, { ...input, title: summary, revises });
    });
    return describeEdit(call.workspace, outcome);
  },
});

export async function describeEdit(workspace: Workspace, made: Outcome<Revision["payload"]>) {
  return { ...(await describeProposed(workspace, made)), documentId: changeOf(made).document };
}

type Framing = Pick<Proposal, "title" | "description" | "evidence" | "revises" | "new" | "lane"> &
  Pick<DocumentChange, "run" | "madeFrom">;

export async function proposeText(
  action: Action,
  base: DocumentVersion,
  changed: Partial<Text>,
  { run, madeFrom, ...framing }: Framing,
): Promise<Revision> {
  const document = base.subject;
  if (framing.revises) await findProposalOn(action.workspace, document, framing.revises);
  const meant = await withSecretsKept(action.workspace, base, changed);
  const { was, text, wording } = await reword(action, base.payload.content, meant);
  if (isSameText(was, text)) {
    fail(
      "NOTHING_TO_PROPOSE",
      `Version ${shortId(base.id)} has exactly this text already.`,
      "Change the body or the title first.",
    );
  }
  return recordRevision(action, {
    ...framing,
    kind: DOCUMENT,
    objectId: hashJson([document, base.id, text]),
    change: { ...wording, document, base: base.id, run, madeFrom } satisfies DocumentChange,
    bases: [{ subject: document, parents: [base.id] }],
    size: sizeOf(diffLines(was.body, text.body)),
    fallbackTitle: `Edit ${was.title}`,
  });
}

/** A model edits the redacted text. Its edit is made again on the stored one. */
async function withSecretsKept(
  workspace: Workspace,
  base: DocumentVersion,
  changed: Partial<Text>,
) {
  const stored = await shownText(workspace.ledger, base.payload.content);
  const kept = { ...changed };
  for (const field of ["title", "body"] as const) {
    const edited = changed[field];
    const shown = edited && (await redactedFor(workspace, stored[field], edited));
    if (!edited || !shown) continue;
    kept[field] = carryOver(shown, edited, stored[field]).text;
    await refuseRedacted(workspace, `the ${field}`, stored[field], kept[field]);
  }
  return kept;
}

/** Takes the id of a document proposal, or of anything in one. */
export function findDocumentProposal(workspace: Workspace, id: string) {
  return findChange(workspace, id, DOCUMENT, documentChange);
}

export async function findProposalOn(workspace: Workspace, documentId: string, id: string) {
  const target = await findDocumentProposal(workspace, id);
  if (target.change.document === documentId) return target;
  return fail(
    "INVALID_INPUT",
    `${shortId(target.review.id)} is a proposal on another document.`,
    `\`countersign doc show ${shortId(documentId)}\` lists the proposals on this one.`,
  );
}

export function changeOf({ payload }: Revision): DocumentChange {
  return documentChange.parse(payload.change);
}

/** The last revision that proposed exactly this body. */
export async function proposalHolding(workspace: Workspace, documentId: string, body: Uint8Array) {
  for (const review of (await proposalsOn(workspace, documentId)).toReversed()) {
    for (const revision of review.revisions.toReversed()) {
      const proposed = await workspace.ledger.findBytes(changeOf(revision).body);
      if (proposed?.equals(body)) return { review, revision };
    }
  }
  return undefined;
}

/** Open proposals by one author are alternatives; only one that was sent back is continued. */
export async function sentBack({ call, workspace }: Action, base: DocumentVersion) {
  return (await proposalsOn(workspace, base.subject)).findLast(
    ({ status, latest }) => latest.actor === call.actor && status.startsWith("needs_"),
  )?.id;
}
