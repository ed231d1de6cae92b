import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { limits } from "../../base/limits.ts";
import { type Folder, PACK_EVENTS, RECORD_FILE } from "./folder.ts";
import {
  EVENT_SCHEMA,
  manifest,
  ofType,
  type SourceEvent,
  type SourceRecord,
  sourceEvent,
  sourceRecord,
  timeOf,
} from "./format.ts";
import {
  CONTROL_RECORDS,
  controlRecordVerifies,
  digestOf,
  digestOfText,
  eventSetHashOf,
  eventVerifies,
  hexOf,
  recordHashOf,
} from "./signature.ts";

const MANIFEST = "manifest.json";

export interface Records {
  /** Oldest first. */
  events: SourceEvent[];
  /** What else lies among them. */
  others: SourceRecord[];
  /** Where a pack keeps each artifact, by its hash. */
  listed: Map<string, string>;
}

/** Every record of a store or pack. Each that fails a hash or signature is noted as a fault. */
export async function readRecords(folder: Folder, signal: AbortSignal): Promise<Records> {
  const isPack = await folder.has(PACK_EVENTS);
  const events = new Map<string, SourceEvent>();
  const others: SourceRecord[] = [];
  for await (const [where, value] of isPack ? inPack(folder) : inStore(folder)) {
    signal.throwIfAborted();
    const record = folder.parse(where, sourceRecord, value);
    if (record && record.schema !== EVENT_SCHEMA) {
      const fault = faultOfNonEvent(record);
      if (fault) folder.fault(where, fault);
      else others.push(record);
      continue;
    }
    if (record) requireKnownVersion(where, record);
    const event = folder.parse(where, sourceEvent, record);
    if (!event) continue;
    const held = events.get(event.eventId);
    const fault = faultOfEvent(event, where, held);
    if (fault) folder.fault(where, fault);
    else if (!held) events.set(event.eventId, event);
  }
  checkCosignatures(folder, events);

  const time = ({ occurredAt }: SourceEvent) => timeOf(occurredAt).getTime();
  const sorted = [...events.values()].sort(
    (a, b) => time(a) - time(b) || (a.eventId < b.eventId ? -1 : 1),
  );
  const listed = new Map(isPack ? await checkManifest(folder, sorted) : []);
  return { events: sorted, others, listed };
}

async function* inStore(folder: Folder): AsyncGenerator<[string, unknown]> {
  const paths = folder.list("events").filter((path) => RECORD_FILE.test(path));
  requireFewEnough(paths);
  for (const path of paths) yield [path, await folder.json(path)];
}

async function* inPack(folder: Folder): AsyncGenerator<[string, unknown]> {
  const values =
    folder.parse(PACK_EVENTS, z.array(z.unknown()), await folder.json(PACK_EVENTS)) ?? [];
  requireFewEnough(values);
  for (const [index, value] of values.entries())
    yield [`event ${index + 1} of ${PACK_EVENTS}`, value];
}

function faultOfEvent(event: SourceEvent, where: string, held?: SourceEvent): string | undefined {
  if (event.eventId !== `evt:${digestOfText(event.idempotencyKey)}`)
    return "does not match its eventId";
  if (RECORD_FILE.test(where) && !where.includes(hexOf(event.eventId)))
    return "holds another event";
  if (event.payloadHash !== digestOf(event.payload)) return "does not match its payloadHash";
  if (event.signature && !eventVerifies(event)) return "has a signature that does not verify";
  if (held && held.payloadHash !== event.payloadHash) return "reuses the eventId of another event";
  const isAdvisory = event.eventType === "t:04" && event.assertionMode !== "operative";
  return isAdvisory ? "is an assessment that is not operative" : undefined;
}

function faultOfNonEvent(record: SourceRecord): string | undefined {
  if (!record.schema.startsWith("pointbreak.")) return "is not a Pointbreak record";
  if (!CONTROL_RECORDS.has(record.schema)) return undefined;
  const { bulkAdoptionManifest: adopted, bulkAdoptionManifestHash: named } = record;
  if (adopted !== undefined && digestOf(adopted) !== named)
    return "does not match its manifest's hash";
  return controlRecordVerifies(record) ? undefined : "has no signature that verifies";
}

/** One made on another copy of its event, with another time or writer, says nothing about this one. */
function checkCosignatures(folder: Folder, events: Map<string, SourceEvent>): void {
  for (const each of ofType([...events.values()], "t:15")) {
    const target = events.get(each.targetEventId);
    if (!target || recordHashOf(target) !== each.targetEventRecordHash) continue;
    if (eventVerifies(target, each.attestingSigner, each.attestation)) continue;
    folder.fault(each.event.eventId, "holds a co-signature that does not verify");
  }
}

async function checkManifest(folder: Folder, events: SourceEvent[]) {
  folder.requireValid();
  const stated =
    (await folder.has(MANIFEST)) && folder.parse(MANIFEST, manifest, await folder.json(MANIFEST));
  if (!stated) return [];
  const text = (await folder.text(PACK_EVENTS)) ?? "";
  // A checkout or an editor may have changed its white space from how Pointbreak lays it out.
  const digests = [text, `${JSON.stringify(JSON.parse(text), null, 2)}\n`].map(sha256);
  if (
    !digests.includes(stated.events.sha256) ||
    stated.record.eventSetHash !== eventSetHashOf(events)
  ) {
    folder.fault(PACK_EVENTS, `is not the file that ${MANIFEST} describes`);
  }
  return stated.artifacts.map(({ contentHash, path }) => [contentHash, path] as const);
}

function requireKnownVersion(where: string, { version }: SourceRecord): void {
  if (version === 1) return;
  fail(
    "NEWER_FORMAT",
    `${where} is a Pointbreak event of version ${version}, and this program reads version 1.`,
    "Nothing was imported. Upgrade Countersign.",
  );
}

function requireFewEnough({ length }: unknown[]): void {
  if (length <= limits.importedValues) return;
  fail(
    "LIMIT_EXCEEDED",
    `The store has ${length} events, over the limit of ${limits.importedValues}.`,
    "Nothing was imported. Import copies that each hold some of its reviews.",
  );
}
