import { resolve } from "node:path";
import * as z from "zod";
import { loadReview } from "../../review/load.ts";
import { status } from "../../review/schema.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { act } from "../../store/workspace/action.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { titleInput } from "../../store/workspace/fields.ts";
import { withoutFolders } from "../../store/workspace/local-paths.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { warnOfCredentials } from "../../trust/secrets/credentials.ts";
import { findDocument, isDocumentVersion, lastHolding, loadDocument, versionsOf } from "./load.ts";
import { fileSubject, type Observation, observeFile } from "./observe.ts";
import { proposalHolding, proposeText, sentBack } from "./propose.ts";
import { append, reword, saveOn } from "./save.ts";
import { type DocumentVersion, saved } from "./schema.ts";
import { identify, pathInput, readTextFile, titleOf, workingCopyOf } from "./working-copy.ts";

export const importFile = defineOperation({
  name: "doc.import",
  summary: "Record a file as it is now, and keep a working copy of it",
  access: "write",
  local: true,
  input: z.object({
    path: pathInput,
    title: titleInput.optional().describe("By default, from its front matter, heading or name"),
  }),
  output: saved.extend({
    path: z.string(),
    observationId: z.string(),
    heads: z.array(z.string()).describe("Two, if the file and its working copy have both changed"),
    proposalId: z.string().nullable().describe("An agent's import of a changed file is proposed"),
    status: status.nullable().describe("That proposal's"),
  }),
  async run(call, input) {
    const { workspace } = call;
    const { bytes, modifiedAt } = await readTextFile(call.cwd, input.path);
    const file = await identify(workspace, resolve(call.cwd, input.path));
    const seen = await observeFile(workspace, { ...file, bytes, modifiedAt });
    await warnOfCredentials(call, [seen.observation.payload]);
    const outcome = await act(call, (action) =>
      updateWorkingCopy(action, { ...seen, path: file.path, bytes, title: input.title }),
    );
    const { db, document } = findDocument(workspace, workingCopyOf(fileSubject(file)));
    const version = isDocumentVersion(outcome) ? outcome : document.head;
    return {
      documentId: document.id,
      versionId: version.id,
      title: await workspace.ledger.text(version.payload.content.title),
      unchanged: outcome.reused,
      path: file.path,
      observationId: seen.observation.id,
      heads: document.heads.map(({ id }) => id),
      proposalId: outcome.subject === document.id ? null : outcome.subject,
      status: loadReview(db, outcome.subject)?.status ?? null,
    };
  },
});

interface Import {
  observation: Observation;
  earlier: Observation[];
  path: string;
  bytes: Buffer;
  title?: string;
}

async function updateWorkingCopy(action: Action, file: Import): Promise<LedgerEvent> {
  const { observation, path, title } = file;
  const body = String(file.bytes);
  const id = workingCopyOf(observation.subject);
  const copied = { body: observation.payload.body, observation: observation.id };
  const { db, ledger } = action.workspace;
  const document = loadDocument(db, id);
  if (!document) {
    const content = { ...copied, title: action.text(title ?? (await titleOf(path, body))) };
    return append(action, id, [], content, [observation.id]);
  }

  const versions = versionsOf(db, id);
  const base =
    (await lastHolding(ledger, document.heads, file.bytes)) ??
    (await lastMatchingFile(ledger, versions, file.earlier)) ??
    document.head;
  const isSameBody = body === (await ledger.text(base.payload.content.body));
  const from = isSameBody ? document.head.payload.content : base.payload.content;
  const { was, text, wording } = await reword(action, from, { title });
  if (isSameBody && text.title === was.title) return base;

  const parent = isSameBody ? document.head : base;
  const changed = isSameBody ? text : { ...text, body };
  if (!isPerson(action.call.actor)) {
    return proposeText(action, parent, changed, {
      title: `Import ${withoutFolders(path)}`,
      evidence: [observation.id],
      revises: await sentBack(action, parent),
      lane: [id],
    });
  }
  // Text that an agent proposed becomes a version by a decision, never by an import.
  if (!(await lastHolding(ledger, versions, file.bytes))) {
    const held = await proposalHolding(action.workspace, id, file.bytes);
    if (held && held.review.status !== "withdrawn") return held.revision;
  }
  const content = isSameBody ? wording : { ...wording, ...copied };
  return saveOn(action, document, [parent.id], changed, content);
}

/** The version that the file last agreed with, and so the base of whatever was done to it since. */
async function lastMatchingFile(ledger: Ledger, versions: DocumentVersion[], seen: Observation[]) {
  for (const { payload } of seen.toReversed()) {
    const bytes = await ledger.findBytes(payload.body);
    const held = bytes && (await lastHolding(ledger, versions, bytes));
    if (held) return held;
  }
  return undefined;
}
