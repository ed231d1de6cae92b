import * as z from "zod";
import { KNOWN_TYPE, ofType, type SourceEvent } from "./format.ts";
import { eventSetHashOf } from "./identity.ts";
import { byId } from "./links.ts";
import type { Records } from "./records.ts";
import { CONTROL_RECORDS, signerOf } from "./signature.ts";

/** A store as Pointbreak itself would describe it, to compare with. */
export const figures = z.object({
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
export function figuresOf({ events, others }: Records): z.output<typeof figures> {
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
  const inForce = new Map(
    ofType(events, "t:02").map(({ workObject }) => [
      workObject.revision.id,
      [] as { assessmentId: string; assessment: string }[],
    ]),
  );
  for (const {
    target: { revisionId },
    assessmentId,
    assessment,
  } of all) {
    if (!replaced.has(`${revisionId} ${assessmentId}`))
      inForce.get(revisionId)?.push({ assessmentId, assessment });
  }
  return Array.from(inForce, ([revisionId, current]) => {
    const status = (["unassessed", "resolved"] as const)[current.length] ?? ("ambiguous" as const);
    return { revisionId, status, current };
  });
}
