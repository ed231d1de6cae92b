import * as z from "zod";
import { limits } from "../../base/limits.ts";
import { eventSummary } from "../../evidence/stream/log.ts";
import { search } from "../../evidence/stream/search.ts";
import { summarizeEvents } from "../../evidence/stream/summaries.ts";
import { status } from "../../review/schema.ts";
import { versionRecorded } from "../../review/versions.ts";
import { contentRef } from "../../store/ledger/content.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { countOf } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import { authored, authorship, idInput, paged, pageSize } from "../../store/workspace/fields.ts";
import { defineOperation, invoke } from "../../store/workspace/operation.ts";
import type { Caller, Reading, Target } from "../../store/workspace/workspace.ts";
import {
  type Document,
  exactText,
  findDocument,
  loadDocument,
  shownText,
  sourcesOf,
  versionsOf,
} from "./load.ts";
import { originalOf } from "./observe.ts";
import { changeOf, documentProposalsView, proposalsOn } from "./propose.ts";
import { DOCUMENT, type DocumentVersion } from "./schema.ts";

const origin = z.enum([
  "created",
  "saved",
  "imported",
  "restored",
  "joined",
  "accepted",
  "reverted",
]);

const versionSummary = authored.extend({
  number: z.int().describe("Its place in the order of arrival here"),
  title: z.string(),
  bodyRef: contentRef,
  parents: z.array(z.string()),
  head: z.boolean(),
  origin,
  restores: z.string().nullable(),
  proposalId: z.string().nullable(),
  revisionId: z.string().nullable(),
});

const text = z.object({
  versionId: z.string(),
  title: z.string(),
  body: z.string(),
  available: z.boolean().describe("False where the body is erased or lost, and reads as a note"),
});

export const showDocument = defineOperation({
  name: "doc.show",
  summary: "Read a document with its versions and proposals",
  access: "read",
  input: z.object({
    document: idInput.describe("A document, for its head, or one version"),
    exact: z.boolean().default(false).describe("Refuse if the body is lost, instead of noting it"),
  }),
  output: text.extend({
    documentId: z.string(),
    heads: z.array(z.string()),
    competing: z.array(text).describe("The other heads, where there are several"),
    sources: z.array(eventSummary).describe("The events that it started from"),
    path: z.string().nullable().describe("The file that it is a working copy of"),
    versions: z.array(versionSummary).describe("Oldest first"),
    proposals: z.array(
      authored.extend({
        title: z.string(),
        status,
        revisionId: z.string(),
        stale: z.boolean().describe("Its base is no longer a head"),
        runId: z.string().nullable().describe("The run that made it, if one did"),
      }),
    ),
  }),
  async run({ workspace }, input) {
    const { ledger } = workspace;
    const { db, document, version } = findDocument(workspace, input.document);
    const versions = versionsOf(db, document.id);
    const heads = document.heads.map(({ id }) => id);
    const others = heads.length > 1 ? document.heads.filter(({ id }) => id !== version.id) : [];
    const textOf = async ({ id, payload }: DocumentVersion) => ({
      versionId: id,
      ...(await (input.exact ? exactText : shownText)(ledger, payload.content)),
      available: (await ledger.content(payload.content.body)).state === "present",
    });
    const proposals = (await proposalsOn(workspace, document.id)).map(async (review) => ({
      ...authorship(review.latest),
      id: review.id,
      title: await ledger.text(review.latest.payload.title),
      status: review.status,
      revisionId: review.latest.id,
      stale: !heads.includes(changeOf(review.latest).base),
      runId: changeOf(review.latest).run ?? null,
    }));
    return {
      documentId: document.id,
      ...(await textOf(version)),
      heads,
      competing: await Promise.all(others.map(textOf)),
      sources: await summarizeEvents(workspace, sourcesOf(versions)),
      path: (await originalOf(workspace, document.id)) ?? null,
      versions: await Promise.all(describeVersions(ledger, document, versions)),
      proposals: await Promise.all(proposals),
    };
  },
});

function describeVersions(ledger: Ledger, { heads }: Document, versions: DocumentVersion[]) {
  return versions.map(async (version, index) => {
    const { parents, content, judgment } = version.payload;
    return {
      ...authorship(version),
      number: index + 1,
      title: await ledger.text(content.title),
      bodyRef: content.body,
      parents,
      head: heads.some(({ id }) => id === version.id),
      origin: originOf(version),
      restores: (judgment ? undefined : content.restores) ?? null,
      proposalId: judgment?.proposal ?? null,
      revisionId: judgment?.revision ?? null,
    };
  });
}

function originOf({ payload }: DocumentVersion): z.output<typeof origin> {
  const { parents, content, judgment } = payload;
  if (judgment) return judgment.reverts ? "reverted" : "accepted";
  if (content.observation) return "imported";
  if (parents.length > 1 && !content.late) return "joined";
  if (content.restores) return "restored";
  return parents.length === 0 ? "created" : "saved";
}

export async function read(caller: Caller, target: Target): Promise<Reading | undefined> {
  if ("name" in target) return undefined;
  const document = "version" in target ? target.version : target.subject;
  const shown = await invoke(showDocument, caller, { document });
  const { documentId, versionId, title, heads, proposals, body } = shown;
  return {
    about: { documentId, versionId, title, heads: heads.length > 1 && heads, proposals },
    content: body,
  };
}

const VERSIONS = "events WHERE subject = ? AND type = ? AND counts";
const WAITING =
  "document_proposals CROSS JOIN proposals ON id = proposal WHERE document = ? AND waiting";

export const listDocuments = defineOperation({
  name: "doc.list",
  summary: "List documents, the last changed first",
  access: "read",
  input: z.object({
    text: z.string().max(limits.queryCharacters).optional().describe("Words in any version"),
    limit: pageSize(50).describe("How many to list"),
    before: z.int().optional().describe("The `next` of the page before"),
  }),
  output: z.object({
    documents: z.array(
      authored.extend({
        title: z.string(),
        versionId: z.string(),
        versionCount: z.int(),
        headCount: z.int(),
        waiting: z.int().describe("Proposals that wait for a person"),
        excerpt: z.string().nullable(),
      }),
    ),
    next: z.int().nullable(),
  }),
  async run(call, { text, limit, before = Number.MAX_SAFE_INTEGER }) {
    const { workspace } = call;
    const db = await workspace.db.including(documentProposalsView);
    const { results, next } = text?.trim()
      ? await search.run(call, { text, kind: DOCUMENT, limit, before })
      : lastChanged(db, limit, before);

    const documents = results.flatMap(({ id, excerpt }) => {
      const document = loadDocument(db, id);
      return document ? [{ ...document, excerpt }] : [];
    });
    const rows = documents.map(async ({ id, head, heads, excerpt }) => ({
      ...authorship(head),
      id,
      title: await workspace.ledger.text(head.payload.content.title),
      versionId: head.id,
      versionCount: countOf(db, VERSIONS, id, versionRecorded.type),
      headCount: heads.length,
      waiting: countOf(db, WAITING, id),
      excerpt,
    }));
    return { documents: await Promise.all(rows), next };
  },
});

function lastChanged(db: Database, limit: number, before: number) {
  const rows = db.all<{ id: string; last: number; excerpt: null }>(
    `SELECT subject AS id, position AS last, NULL AS excerpt FROM versions AS it
     WHERE kind = ? AND head AND position < ? AND NOT EXISTS (
       SELECT 1 FROM versions WHERE subject = it.subject AND head AND position > it.position
     ) ORDER BY position DESC LIMIT ?`,
    DOCUMENT,
    before,
    limit + 1,
  );
  const { page, next } = paged(rows, limit, ({ last }) => last);
  return { results: page, next };
}
