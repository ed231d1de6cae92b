import * as z from "zod";
import { eventSummary } from "../../evidence/stream/log.ts";
import { summarizeEvents } from "../../evidence/stream/summaries.ts";
import { decisionValue } from "../../review/events.ts";
import { headsOf, versionsFrom } from "../../review/versions.ts";
import { findRun, runSummary, summarise } from "../../runners/runs.ts";
import { authored, authorship, idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { sourcesOf, versionsOf } from "./load.ts";
import { findDocumentProposal } from "./propose.ts";
import { documentChange } from "./schema.ts";

const numbered = z.object({ id: z.string(), number: z.int() });

export const lineage = defineOperation({
  name: "doc.lineage",
  summary: "Trace a document's revision from its evidence to the version that it became",
  access: "read",
  input: z.object({ revision: idInput.describe("A revision, or a proposal for its latest") }),
  output: z.object({
    documentId: z.string(),
    sources: z.array(eventSummary).describe("The events that the document started from"),
    base: numbered.extend({ title: z.string(), stale: z.boolean() }),
    context: z.array(eventSummary).describe("What was selected for the run, or cited"),
    run: runSummary.nullable(),
    revision: authored.extend({ proposalId: z.string(), number: z.int(), title: z.string() }),
    decisions: z.array(
      authored.extend({
        value: decisionValue,
        replaced: z.boolean(),
        amended: z.boolean(),
        hunks: z.array(z.int()).nullable(),
        versions: z.array(numbered.extend({ reverts: z.boolean() })),
      }),
    ),
  }),
  async run({ workspace }, input) {
    const { ledger } = workspace;
    const { review, revision, change } = await findDocumentProposal(workspace, input.revision);
    const { db } = workspace;
    const versions = versionsOf(db, change.document);
    const numberOf = (id: string) => versions.findIndex((version) => version.id === id) + 1;
    const started = change.run ? findRun(workspace, change.run) : undefined;
    const cited = revision.payload.evidence.filter((id) => id !== started?.id);
    const appended = versionsFrom(db, review.id);

    const decisions = review.decisions
      .filter(({ payload }) => payload.revision === revision.id)
      .map((decision) => ({
        ...authorship(decision),
        value: decision.payload.value,
        replaced: !review.inForce.includes(decision),
        amended: decision.payload.amended !== undefined,
        hunks: documentChange.safeParse(decision.payload.amended).data?.hunks ?? null,
        versions: appended
          .filter(({ payload }) => payload.judgment?.decision === decision.id)
          .map(({ id, payload }) => ({
            id,
            number: numberOf(id),
            reverts: payload.judgment?.reverts !== undefined,
          })),
      }));
    const baseTitle = versions.find(({ id }) => id === change.base)?.payload.content.title;
    return {
      documentId: change.document,
      sources: await summarizeEvents(workspace, sourcesOf(versions)),
      base: {
        id: change.base,
        number: numberOf(change.base),
        title: await ledger.text(baseTitle ?? change.title),
        stale: !headsOf(db, change.document).some(({ id }) => id === change.base),
      },
      context: await summarizeEvents(workspace, cited),
      run: started ? await summarise(workspace, started) : null,
      revision: {
        ...authorship(revision),
        proposalId: review.id,
        number: review.revisions.indexOf(revision) + 1,
        title: await ledger.text(revision.payload.title),
      },
      decisions,
    };
  },
});
