import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { ID_PATTERN, shortId } from "../../base/ids.ts";
import { stringsIn } from "../../base/json.ts";
import { isText } from "../../base/text.ts";
import { loadReview } from "../../review/load.ts";
import { headsOf } from "../../review/versions.ts";
import {
  type ContentRef,
  contentRef,
  isTextRef,
  isTreeRef,
  refsIn,
} from "../../store/ledger/content.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { countOf, eventById } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { provenance } from "../../trust/provenance.ts";
import { eventSummary, summarize } from "./log.ts";

const SHOWN_CHARACTERS = 20_000;

export const eventDetail = eventSummary.extend({
  subjectKind: z.string().nullable().describe("`proposal`, or the kind of a subject with versions"),
  source: z.string(),
  key: z.string(),
  factHash: z.string(),
  format: z.int(),
  writer: z.object({ name: z.string(), version: z.string() }),
  recordedAt: z.string(),
  arrival: z.string().optional().describe("How it got here, if it was written elsewhere"),
  signatures: z.array(z.string()),
  provenance,
  counts: z.boolean().describe("False where it needs a trusted key, and has none"),
  payload: z.unknown(),
  content: z.array(
    z.object({
      field: z.string(),
      ref: contentRef,
      state: z.string().describe("present, removed, missing or corrupt"),
      onDisk: z.boolean().describe("Removed content stays there until `compact`"),
      size: z.int().nullable(),
      text: z.string().nullable().describe("The start of it, for text"),
      truncated: z.boolean().describe("There is more than `text`"),
    }),
  ),
  links: z.array(eventSummary.extend({ field: z.string() })).describe("The events that it names"),
});

export const event = defineOperation({
  name: "event",
  summary: "Read one event with its content and the events that it names",
  access: "read",
  input: z.object({ id: idInput }),
  output: eventDetail,
  async run({ workspace }, { id }) {
    const found = lookUp(workspace.db, id).event;
    return describeEvent(workspace, found?.id ?? id);
  },
});

export async function describeEvent(
  workspace: Workspace,
  id: string,
): Promise<z.output<typeof eventDetail>> {
  const { db } = workspace;
  const stored =
    (await workspace.ledger.findById(id)) ??
    fail("NOT_FOUND", `"${shortId(id)}" is not an event.`, "`countersign log` lists them.");
  const links = [...stringsIn(stored.payload)].flatMap(([field, text]) => {
    const linked = ID_PATTERN.test(text) && eventById(db, text);
    return linked ? [summarize(workspace, linked).then((summary) => ({ field, ...summary }))] : [];
  });
  return {
    ...stored,
    ...(await summarize(workspace, stored)),
    signatures: [...stored.signatures],
    provenance: await (await workspace.trust.current()).provenanceOf(stored),
    counts: countOf(db, "events WHERE id = ? AND counts", id) > 0,
    subjectKind: subjectKindOf(db, stored.subject),
    content: await Promise.all(describeContent(workspace.ledger, stored.payload)),
    links: await Promise.all(links),
  };
}

export function subjectKindOf(db: Database, subject: string): string | null {
  return loadReview(db, subject) ? "proposal" : (headsOf(db, subject)[0]?.payload.kind ?? null);
}

function describeContent(ledger: Ledger, payload: unknown) {
  return refsIn(payload).map(async ({ field, ref }) => {
    const content = await ledger.content(ref);
    const bytes = content.state === "present" ? content.bytes : undefined;
    const whole = bytes && holdsText(ref, bytes) ? bytes.toString() : undefined;
    return {
      field,
      ref,
      state: content.state,
      onDisk: content.state === "removed" ? content.onDisk : content.state !== "missing",
      size: bytes?.length ?? null,
      text: whole?.slice(0, SHOWN_CHARACTERS).toWellFormed() ?? null,
      truncated: (whole?.length ?? 0) > SHOWN_CHARACTERS,
    };
  });
}

function holdsText(ref: ContentRef, bytes: Buffer): boolean {
  return isTextRef(ref) || (!isTreeRef(ref) && isText(bytes));
}
