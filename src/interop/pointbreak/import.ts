import * as z from "zod";
import type { Call } from "../../store/workspace/workspace.ts";
import { signersToOffer } from "./allowed-signers.ts";
import { type Artifacts, readArtifacts } from "./artifacts.ts";
import { addChecks } from "./checks.ts";
import { addComments } from "./comments.ts";
import { addDecisions } from "./decisions.ts";
import { figures, figuresOf } from "./figures.ts";
import { type Folder, openFolder } from "./folder.ts";
import { ofType, type SourceEvent } from "./format.ts";
import { objectIdOf, revisionIdOf } from "./identity.ts";
import { addQuestions } from "./questions.ts";
import { type Records, readRecords } from "./records.ts";
import { addRevisions } from "./revisions.ts";
import { CONTROL_RECORDS, signerOf } from "./signature.ts";
import { Translation } from "./translation.ts";
import { signOwnVerdicts } from "./vouch.ts";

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
  const found = figuresOf(records);
  for (const warning of await warningsAbout(folder, events, artifacts)) call.report(warning);
  const vouched = await signOwnVerdicts(call, out.events);
  const summary = {
    ...found,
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
