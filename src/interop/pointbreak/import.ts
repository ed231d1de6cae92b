import * as z from "zod";
import type { Call } from "../../store/workspace/workspace.ts";
import { type Artifacts, readArtifacts } from "./artifacts.ts";
import { addChecks, addComments, addDecisions, addQuestions } from "./discussion.ts";
import { type Folder, openFolder } from "./folder.ts";
import { byId, KNOWN_TYPE, ofType, type SourceEvent } from "./format.ts";
import { type Records, readRecords } from "./records.ts";
import { addRevisions } from "./revisions.ts";
import {
  CONTROL_RECORDS,
  eventSetHashOf,
  objectIdOf,
  revisionIdOf,
  signerOf,
} from "./signature.ts";
import { signersToOffer, signOwnVerdicts } from "./signers.ts";
import { Translation } from "./translation.ts";

/** A store as Pointbreak itself would describe it, to compare with. */
const figures = z.object({
  sourceEvents: z.int(),
  validSignatures: z.int().describe("Events whose own signature verifies, trusted or not"),
  unknownTypes: z
    .int()
    .describe("Records of a type that this program does not know; they are kept"),
  sourceEventSetHash: z.string(),
  countByType: z.record(z.string(), z.int()),
  signers: z.array(z.string()),
  controlRecords: z.int(),
  currentAssessments: z.array(
    z.object({
      revisionId: z.string(),
      status: z.enum(["unassessed", "resolved", "ambiguous"]),
      current: z.array(z.object({ assessmentId: z.string(), assessment: z.string() })),
    }),
  ),
  openInputRequests: z.array(z.string()),
});

/** For records that have been verified. */
function figuresOf({ events, others }: Records): z.output<typeof figures> {
  const signed = events.filter(({ signature }) => signature);
  const controlRecords = others.filter(({ schema }) => CONTROL_RECORDS.has(schema)).length;
  const unknown = events.filter(({ eventType }) => !KNOWN_TYPE.test(eventType));
  const counts = new Map<string, number>();
  for (const { eventType } of events) counts.set(eventType, (counts.get(eventType) ?? 0) + 1);
  const responded = new Set(ofType(events, "t:06").map(({ inputRequestId }) => inputRequestId));
  const requested = new Set(ofType(events, "t:05").map(({ inputRequestId }) => inputRequestId));
  return {
    sourceEvents: events.length,
    validSignatures: signed.length,
    unknownTypes: unknown.length + others.length - controlRecords,
    sourceEventSetHash: eventSetHashOf(events),
    countByType: Object.fromEntries(counts),
    signers: [...new Set(signed.map(signerOf))].sort(),
    controlRecords,
    currentAssessments: currentAssessments(events),
    openInputRequests: [...requested].filter((id) => !responded.has(id)),
  };
}

function currentAssessments(events: SourceEvent[]) {
  const all = [...byId(ofType(events, "t:04"), ({ assessmentId }) => assessmentId).values()];
  const replaced = new Set(
    all.flatMap(({ target, replacesAssessmentIds: ids }) =>
      (ids ?? []).map((id) => `${target.revisionId} ${id}`),
    ),
  );
  const inForce = new Map<string, { assessmentId: string; assessment: string }[]>();
  for (const { workObject } of ofType(events, "t:02")) inForce.set(workObject.revision.id, []);
  for (const { target, assessmentId, assessment } of all) {
    if (!replaced.has(`${target.revisionId} ${assessmentId}`))
      inForce.get(target.revisionId)?.push({ assessmentId, assessment });
  }
  return Array.from(inForce, ([revisionId, current]) => {
    const status = (["unassessed", "resolved"] as const)[current.length] ?? ("ambiguous" as const);
    return { revisionId, status, current };
  });
}

const REVIEW_TYPES = new Set(["t:02", "t:03", "t:04", "t:05", "t:06", "t:12"]);

/** What `import` adds to its result for a Pointbreak store. */
export const imported = figures.extend({
  proposals: z.array(z.string()),
  offeredSigners: z
    .array(z.object({ actor: z.string(), did: z.string() }))
    .describe("The store's allowed signers that are not enrolled here; importing enrols nobody"),
  vouched: z
    .int()
    .describe("Decisions and answers in the importer's name, which their key has signed"),
  unplaced: z
    .int()
    .describe("Review events that are only kept: a task's, a repeat, or with no revision"),
});

/** Verifies a store, and gives the events and content that it becomes. It writes nothing. */
export async function readStore(call: Call, root: string) {
  const folder = openFolder(root);
  const records = await readRecords(folder, call.signal);
  const artifacts = await readArtifacts(folder, records);
  folder.requireValid();

  const { events } = records;
  const out = await translate(call, records, artifacts);
  for (const warning of await warningsAbout(folder, events, artifacts)) call.report(warning);
  const vouched = await signOwnVerdicts(call, out.events);
  const summary = {
    ...figuresOf(records),
    proposals: [...new Set(Array.from(out.became.values(), ({ subject }) => subject))],
    offeredSigners: await signersToOffer(call, folder.root),
    vouched,
    unplaced: events.filter((event) => REVIEW_TYPES.has(event.eventType) && !out.became.has(event))
      .length,
  };
  return { events: out.events, contents: [...out.contents.values()], summary };
}

async function translate({ workspace }: Call, { events, others }: Records, artifacts: Artifacts) {
  const out = new Translation(workspace.ledger, artifacts);
  const revisions = await addRevisions(out, events);
  for (const add of [addComments, addChecks, addQuestions, addDecisions])
    await add(out, events, revisions);

  const about = z.object({ target: z.object({ revisionId: z.string() }) });
  for (const event of events) {
    const revisionId = about.safeParse(event.payload).data?.target.revisionId ?? "";
    const signer = event.signature ? signerOf(event) : undefined;
    out.keepOriginal(event, signer, revisions.get(revisionId)?.revision.subject);
  }
  for (const record of others) {
    out.keepOriginal(record, CONTROL_RECORDS.has(record.schema) ? signerOf(record) : undefined);
  }
  return out;
}

/** Pointbreak reads a store despite these: a summary may be stale, and ids were once made otherwise. */
async function warningsAbout(folder: Folder, events: SourceEvent[], { snapshots }: Artifacts) {
  const warnings = ofType(events, "t:02").flatMap(({ workObject }) => {
    const { revision, objectArtifactContentHash } = workObject;
    const files = snapshots.get(objectArtifactContentHash);
    const fits =
      revisionIdOf(revision) === revision.id && (!files || objectIdOf(files) === revision.objectId);
    return fits ? [] : `The id ${revision.id} does not follow from that revision's content.`;
  });
  const [, counted] = /"eventCount":\s*(\d+)/.exec((await folder.text("state.json")) ?? "") ?? [];
  if (Number(counted) > events.length) {
    warnings.push(
      `state.json counts ${counted} events, but the store has ${events.length}. Some may be lost.`,
    );
  }
  return warnings;
}
