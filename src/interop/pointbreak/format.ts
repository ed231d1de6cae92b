import * as z from "zod";

/** Pointbreak's records, as far as an import reads them. Other members pass, and are kept. */

export const EVENT_SCHEMA = "shore.event";
/** Codes `t:01` to `t:24`. */
export const KNOWN_TYPE = /^t:(0[1-9]|1\d|2[0-4])$/;

export const digest = z.string().regex(/^sha256:[0-9a-f]{64}$/);
const text = z.string().nullish();
const ids = z.array(z.string()).nullish();

const signature = z.object({ alg: z.string(), sigVersion: z.number(), sig: z.string() });

export function timeOf(occurredAt: string): Date {
  const [, milliseconds] = /^unix-ms:(\d+)$/.exec(occurredAt) ?? [];
  return new Date(milliseconds ? Number(milliseconds) : occurredAt);
}

/** What events and control records share. */
export const sourceRecord = z.looseObject({
  schema: z.string(),
  version: z.int(),
  writer: z.looseObject({ actorId: z.string() }),
  // A time with no zone would differ between machines.
  occurredAt: z
    .string()
    .regex(/^unix-ms:|(Z|[+-]\d\d:\d\d)$/i, "is not a time")
    .refine((time) => timeOf(time).getUTCFullYear() <= 9999, "is not a time"),
  signer: text,
  signature: signature.nullish(),
});
export type SourceRecord = z.output<typeof sourceRecord>;

export const sourceEvent = sourceRecord.extend({
  eventId: z.string(),
  eventType: z.string(),
  idempotencyKey: z.string().min(1),
  target: z.looseObject({ trackId: text }),
  assertionMode: text,
  payloadHash: z.string(),
  payload: z.record(z.string(), z.unknown()),
});
export type SourceEvent = z.output<typeof sourceEvent>;

export const manifest = z.object({
  events: z.object({ sha256: z.string() }),
  record: z.object({ eventSetHash: z.string() }),
  artifacts: z.array(z.object({ contentHash: z.string(), path: z.string() })).default([]),
});

const line = z.int().positive();
const target = z.object({
  revisionId: z.string(),
  filePath: text,
  side: z.enum(["old", "new"]).nullish(),
  startLine: line.nullish(),
  endLine: line.nullish(),
  observationId: text,
});
export type Target = z.output<typeof target>;

const commit = z.object({ commitOid: z.string().regex(/^[0-9a-f]{40,64}$/) });
export const commitOf = (endpoint: unknown) => commit.safeParse(endpoint).data?.commitOid ?? null;
const revisionRef = z.object({ revisionId: z.string() });

const payloads = {
  "t:02": z.object({
    workObject: z.object({
      revision: z.object({
        id: z.string(),
        objectId: z.string(),
        gitProvenance: z.record(z.string(), z.unknown()).nullish(),
      }),
      objectArtifactContentHash: digest,
      summary: text,
      supersedes: ids,
    }),
  }),
  "t:03": z.object({
    observationId: z.string(),
    target,
    title: z.string(),
    supersedesObservationIds: ids,
    respondsToObservationIds: ids,
  }),
  "t:04": z.object({
    assessmentId: z.string(),
    target,
    assessment: z.enum([
      "accepted",
      "accepted_with_follow_up",
      "needs_changes",
      "needs_clarification",
    ]),
    replacesAssessmentIds: ids,
  }),
  "t:05": z.object({
    inputRequestId: z.string(),
    target,
    title: z.string(),
    taskTarget: z.null().optional(),
  }),
  "t:06": z.object({
    inputRequestResponseId: z.string(),
    inputRequestId: z.string(),
    outcome: z.string(),
  }),
  "t:12": z.object({
    validationCheckId: z.string(),
    target,
    checkName: z.string(),
    status: z.enum(["passed", "failed", "errored", "skipped"]),
    command: text,
    exitCode: z.int().nullish(),
  }),
  "t:15": z.object({
    targetEventId: z.string(),
    targetEventRecordHash: z.string(),
    attestingSigner: z.string(),
    attestation: signature,
  }),
  "t:16": z.object({ contentHash: z.string() }),
  "t:21": z.object({
    relationClaimId: z.string(),
    relation: z.literal("supersedes"),
    successor: revisionRef,
    predecessor: revisionRef,
  }),
  "t:22": z.object({ relationClaimId: z.string() }),
};
type TypeCode = keyof typeof payloads;
type PayloadOf<Code extends TypeCode> = z.output<(typeof payloads)[Code]>;
export type Typed<Code extends TypeCode> = PayloadOf<Code> & { event: SourceEvent };

/** The events of a type whose payload has today's shape. */
export function ofType<Code extends TypeCode>(events: readonly SourceEvent[], code: Code) {
  return events.flatMap((event): Typed<Code>[] => {
    if (event.eventType !== code) return [];
    const payload = payloads[code].safeParse(event.payload).data as PayloadOf<Code> | undefined;
    return payload ? [{ ...payload, event }] : [];
  });
}

const row = z.object({ kind: z.enum(["context", "added", "removed"]), text: z.string() });
const start = z.int().nonnegative();
const name = z.string().nullable().default(null);

const snapshotFile = z
  .object({
    status: z.enum(["modified", "added", "deleted", "renamed", "copied"]),
    old_path: name,
    new_path: name,
    old_mode: name,
    new_mode: name,
    old_oid: name,
    new_oid: name,
    is_binary: z.boolean().default(false),
    is_submodule: z.boolean().default(false),
    is_mode_only: z.boolean().default(false),
    synthetic: z.boolean().default(false),
    hunks: z.array(z.object({ old_start: start, new_start: start, rows: z.array(row) })),
  })
  .refine((file) => file.new_path ?? file.old_path, "has no path");
export type SnapshotFile = z.output<typeof snapshotFile>;

export const objectArtifact = z.object({
  schema: z.literal("shore.object"),
  version: z.literal(2),
  snapshot: z.object({ files: z.array(snapshotFile) }),
});

export const noteArtifact = z.object({ body: z.string() });

/** Events by the id that Pointbreak links them with. Where an id repeats, the lowest event id wins. */
export function byId<Item extends { event: SourceEvent }>(
  items: Item[],
  idOf: (item: Item) => string,
) {
  const found = new Map<string, Item>();
  for (const item of items) {
    const other = found.get(idOf(item));
    if (!other || item.event.eventId < other.event.eventId) found.set(idOf(item), item);
  }
  return found;
}

/** The items in their order, except that each follows those that it names. A cycle is cut. */
export function namedFirst<Item>(
  items: ReadonlyMap<string, Item>,
  namesOf: (item: Item, id: string) => readonly string[],
): [string, Item][] {
  const ordered = new Map<string, Item>();
  const entered = new Set<string>();
  const stack = [...items.keys()].reverse();
  for (let id = stack.pop(); id !== undefined; id = stack.pop()) {
    const item = items.get(id);
    if (!item || ordered.has(id)) continue;
    if (entered.has(id)) ordered.set(id, item);
    else stack.push(id, ...namesOf(item, id).filter((name) => name !== id && !entered.has(name)));
    entered.add(id);
  }
  return [...ordered];
}
