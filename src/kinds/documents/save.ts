import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { findEvidence } from "../../review/propose.ts";
import { appendVersion, versionRecorded } from "../../review/versions.ts";
import { act, type Outcome } from "../../store/workspace/action.ts";
import { idInput, titleInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action, Workspace } from "../../store/workspace/workspace.ts";
import {
  type Document,
  findDocument,
  findVersion,
  isSameText,
  shownText,
  type Text,
} from "./load.ts";
import { mergeVersions, refuseMarkers, settleText } from "./merge.ts";
import {
  bodyInput,
  DOCUMENT,
  type DocumentContent,
  type DocumentVersion,
  saved,
  type Wording,
} from "./schema.ts";

export const createDocument = defineOperation({
  name: "doc.new",
  summary: "Start a document",
  access: "write",
  input: z.object({
    title: titleInput.describe("Its title"),
    body: bodyInput.default(""),
    from: idInput.optional().describe("The event that it starts from"),
  }),
  output: saved,
  async run(call, { title, body, from }) {
    const outcome = await act(call, async (action) => {
      const evidence = findEvidence(call.workspace, from ? [from] : []);
      const content = { title: action.text(title), body: action.text(body) };
      return append(action, action.newSubject(), [], content, evidence);
    });
    return describeSaved(call.workspace, outcome);
  },
});

export const saveDocument = defineOperation({
  name: "doc.save",
  summary: "Save your own edit as a version; an agent proposes instead",
  access: "person",
  input: z.object({
    document: idInput,
    base: idInput.describe("The version that was edited"),
    joins: z.array(idInput).default([]).describe("Competing heads that this text also replaces"),
    title: titleInput.optional().describe("By default, the base's, merged with that of `joins`"),
    body: bodyInput.optional().describe("By default, the base's, merged with that of `joins`"),
  }),
  output: saved,
  async run(call, input) {
    const { db, version } = findDocument(call.workspace, input.document);
    const base = findVersion(db, version.subject, input.base);
    const joined = input.joins.map((id) => findVersion(db, base.subject, id));
    const parents = [...new Set([base, ...joined].map(({ id }) => id))];
    const outcome = await act(call, async (action) => {
      const { document } = findDocument(call.workspace, base.subject);
      const changed = await joinedText(call.workspace, base, joined, input);
      const { text, wording } = await reword(action, base.payload.content, changed);
      return saveOn(action, document, parents, text, wording);
    });
    // Refused only after the commit, so that the text is not lost.
    if (outcome.payload.content.late && outcome.id !== base.id)
      refuseLateSave(call.workspace, outcome);
    return describeSaved(call.workspace, outcome);
  },
});

/** What a save leaves out is merged, so that a joined head's title or body is never just dropped. */
async function joinedText(
  workspace: Workspace,
  base: DocumentVersion,
  joined: DocumentVersion[],
  given: Partial<Text>,
): Promise<Partial<Text>> {
  const [other, third] = joined.filter(({ id }) => id !== base.id);
  if (!other || (given.title !== undefined && given.body !== undefined)) return given;
  if (!third) {
    const merged = await mergeVersions(workspace, base, other, given.body);
    return settleText(merged, given, base.subject);
  }
  const titles = [base, ...joined].map(({ payload }) =>
    workspace.ledger.text(payload.content.title),
  );
  if (given.body !== undefined && new Set(await Promise.all(titles)).size === 1) return given;
  return fail(
    "INVALID_INPUT",
    "Heads are merged two at a time.",
    "Join one, then the next, or give both --file and --title.",
  );
}

export const restoreVersion = defineOperation({
  name: "doc.restore",
  summary: "Make one version's text the only head, by appending a version",
  access: "person",
  input: z.object({
    version: idInput,
    heads: z.array(idInput).min(1).optional().describe("The heads to replace; by default, all"),
  }),
  output: saved,
  async run(call, input) {
    const outcome = await act(call, async (action) => {
      const { db, document } = findDocument(call.workspace, input.version);
      const version = findVersion(db, document.id, input.version);
      const heads = input.heads?.map((id) => findVersion(db, document.id, id)) ?? document.heads;
      const { title, body } = version.payload.content;
      const { head } = document;
      const isThere = head.payload.content.title === title && head.payload.content.body === body;
      if (isThere && document.heads.length === 1) return head;
      const parents = [...new Set(heads.map(({ id }) => id))];
      return append(action, document.id, parents, { title, body, restores: version.id });
    });
    return describeSaved(call.workspace, outcome);
  },
});

/** `from` with a new title or body. What stays the same keeps its ref, and is not stored again. */
export async function reword(action: Action, from: Wording, changed: Partial<Text>) {
  const was = await shownText(action.workspace.ledger, from);
  const text = { title: changed.title ?? was.title, body: changed.body ?? was.body };
  refuseMarkers(text.body, was.body);
  const wording: Wording = {
    title: text.title === was.title ? from.title : action.text(text.title),
    body: text.body === was.body ? from.body : action.text(text.body),
  };
  return { was, text, wording };
}

/** Appends a version. If a parent is no longer a head, it becomes a late, competing head. */
export async function saveOn(
  action: Action,
  document: Document,
  parents: string[],
  text: Text,
  content: DocumentContent,
): Promise<DocumentVersion> {
  action.guard(document.id);
  const evidence = content.observation ? [content.observation] : [];
  const isCurrent = parents.every((parent) => document.heads.some(({ id }) => id === parent));
  const joinsHeads = isCurrent && parents.length > 1;
  const twins = isCurrent ? document.heads.filter(({ id }) => id === parents[0]) : document.heads;
  for (const head of joinsHeads ? [] : twins) {
    if (isSameText(text, await shownText(action.workspace.ledger, head.payload.content)))
      return head;
  }
  if (isCurrent) return append(action, document.id, parents, content, evidence);
  const late = { ...content, late: true as const };
  const payload = { kind: DOCUMENT, parents, evidence, content: late };
  return { ...action.record(versionRecorded, document.id, payload), payload };
}

export function append(
  action: Action,
  subject: string,
  parents: string[],
  content: DocumentContent,
  evidence: string[] = [],
): DocumentVersion {
  const payload = { kind: DOCUMENT, parents, content, evidence };
  return { ...appendVersion(action, { subject, ...payload }), payload };
}

async function describeSaved({ ledger }: Workspace, made: Outcome<DocumentVersion["payload"]>) {
  const { id, subject, payload, reused } = made;
  const title = await ledger.text(payload.content.title);
  return { documentId: subject, versionId: id, title, unchanged: reused };
}

function refuseLateSave(workspace: Workspace, late: DocumentVersion): never {
  const { document } = findDocument(workspace, late.subject);
  const [id, yours, theirs] = [document.id, late.id, document.head.id].map(shortId);
  return fail(
    "STALE_BASE",
    `${id} has moved on to version ${theirs}. Your text is kept beside it as version ${yours}.`,
    `\`countersign doc merge ${id}\` keeps the edits of both. Or compare them with \`doc diff ${theirs} ${yours}\`, and keep one with \`doc restore <version>\`.`,
  );
}
