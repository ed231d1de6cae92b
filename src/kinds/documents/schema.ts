import * as z from "zod";
import { limits, requireSize } from "../../base/limits.ts";
import type { Version } from "../../review/versions.ts";
import { bytesRef, contentRef, textRef } from "../../store/ledger/content.ts";
import { eventId, type LedgerEvent } from "../../store/ledger/event.ts";

export const DOCUMENT = "document";

/** A body is typed text, or the bytes of a file. */
const wording = z.object({ title: textRef, body: z.union([textRef, bytesRef]) });
export type Wording = z.output<typeof wording>;

export const documentContent = wording.extend({
  /** The observed version of a file that this is a copy of. */
  observation: z.string().optional(),
  /** The earlier version whose wording this brings back. */
  restores: z.string().optional(),
  /** Its base had stopped being a head, so it was kept beside the newer work. */
  late: z.literal(true).optional(),
});
export type DocumentContent = z.output<typeof documentContent>;

export type DocumentVersion = LedgerEvent<Version["payload"] & { content: DocumentContent }>;

/** What a revision asks for, or what a person accepted in its place. */
export const documentChange = wording.extend({
  document: z.string(),
  base: eventId,
  run: z.string().optional(),
  /** Which of the proposed hunks were taken, counted from 1. */
  hunks: z.array(z.int().positive()).optional(),
  madeFrom: z.array(contentRef).optional(),
});
export type DocumentChange = z.output<typeof documentChange>;

export const bodyInput = z
  .string()
  .refine((text) => {
    requireSize("The document", Buffer.byteLength(text), limits.documentBytes);
    return text.isWellFormed() && !text.includes("\0");
  }, "must be text, with no NUL and no half of a surrogate pair")
  .describe("Markdown, kept exactly as given");

export const saved = z.object({
  documentId: z.string(),
  versionId: z.string(),
  title: z.string(),
  unchanged: z.boolean().describe("That version held this text already, so nothing was recorded"),
});
