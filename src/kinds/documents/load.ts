import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { headsOf, versionRecorded } from "../../review/versions.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { eventsOf } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { DOCUMENT, type DocumentVersion, type Wording } from "./schema.ts";

export interface Document {
  id: string;
  /** More than one compete. */
  heads: DocumentVersion[];
  /** The head to show first: never a late save, while there is another. */
  head: DocumentVersion;
}

export function loadDocument(db: Database, id: string): Document | undefined {
  const heads = headsOf(db, id).filter(isDocumentVersion);
  const head = heads.findLast(({ payload }) => !payload.content.late) ?? heads.at(-1);
  return head && { id, heads, head };
}

/** Takes the id of a document or of a version. `version` is the one named, else the head. */
export function findDocument({ db }: Workspace, id: string) {
  const { subject, event } = lookUp(db, id);
  const document =
    loadDocument(db, subject) ??
    fail("NOT_FOUND", `"${shortId(id)}" is not a document.`, "`countersign doc list` lists them.");
  const namesVersion = isDocumentVersion(event);
  return { db, document, version: namesVersion ? event : document.head, namesVersion };
}

export function findVersion(db: Database, documentId: string, id: string): DocumentVersion {
  const { event } = lookUp(db, id);
  if (isDocumentVersion(event) && event.subject === documentId) return event;
  return fail(
    "NOT_FOUND",
    `"${shortId(id)}" is not a version of document ${shortId(documentId)}.`,
    `\`countersign doc history ${shortId(documentId)}\` lists them.`,
  );
}

/** In the order that they arrived here. */
export function versionsOf(db: Database, documentId: string): DocumentVersion[] {
  const versions: LedgerEvent[] = eventsOf(db, documentId, versionRecorded);
  return versions.filter(isDocumentVersion);
}

/** The events that a document started from. */
export function sourcesOf(versions: DocumentVersion[]): string[] {
  const firsts = versions.filter(({ payload }) => payload.parents.length === 0);
  return [...new Set(firsts.flatMap(({ payload }) => payload.evidence))];
}

export function isDocumentVersion(event: LedgerEvent | undefined): event is DocumentVersion {
  return (
    isOfType(event, versionRecorded) && event.payload.kind === DOCUMENT && !!event.payload.content
  );
}

export interface Text {
  title: string;
  body: string;
}

/** For display: unavailable content reads as a note that says so. */
export async function shownText(ledger: Ledger, { title, body }: Wording): Promise<Text> {
  return { title: await ledger.text(title), body: await ledger.text(body) };
}

/** Throws if the body is unavailable. */
export async function exactText(ledger: Ledger, { title, body }: Wording): Promise<Text> {
  return { title: await ledger.text(title), body: String(await ledger.bytes(body)) };
}

export function isSameText(one: Text, other: Text): boolean {
  return one.title === other.title && one.body === other.body;
}

/** The last of `versions` whose body is exactly this. */
export async function lastHolding(ledger: Ledger, versions: DocumentVersion[], body: Uint8Array) {
  for (const version of versions.toReversed()) {
    if ((await ledger.findBytes(version.payload.content.body))?.equals(body)) return version;
  }
  return undefined;
}
