import * as z from "zod";
import { limits } from "../../base/limits.ts";
import { search } from "../../evidence/stream/search.ts";
import { versionRecorded } from "../../review/versions.ts";
import { countOf } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import { authored, authorship, paged, pageSize } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { loadDocument } from "./load.ts";
import { documentProposalsView } from "./propose.ts";
import { DOCUMENT } from "./schema.ts";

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
      versionCount: countOf(db, "events WHERE subject = ? AND type = ?", id, versionRecorded.type),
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
