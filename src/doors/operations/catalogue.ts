import { documentsIndexer } from "../../agents/context/documents.ts";
import {
  agentActivated,
  changeRouted,
  contextGiven,
  responseCaptured,
} from "../../agents/context/events.ts";
import { judgmentsIndexer } from "../../agents/context/judgments.ts";
import { recordsIndexer } from "../../agents/context/records.ts";
import { sourceObserved } from "../../evidence/ingest/observation.ts";
import { recordKept } from "../../interop/pointbreak/translation.ts";
import { pullFetched, reviewPublished } from "../../interop/pulls/events.ts";
import { codeKind } from "../../kinds/code/kind.ts";
import { filesRead } from "../../kinds/code/seen.ts";
import { stackOrdered } from "../../kinds/code/stack.ts";
import { documentKind } from "../../kinds/documents/kind.ts";
import { fileObserved } from "../../kinds/documents/observe.ts";
import { factsIndexer } from "../../kinds/facts/indexer.ts";
import {
  outputCommitted,
  packetBuilt,
  rollupRequested,
} from "../../kinds/records/commit/events.ts";
import { stateKind } from "../../kinds/records/kind.ts";
import * as review from "../../review/events.ts";
import { rejectionsIndexer } from "../../review/related.ts";
import { versionRecorded } from "../../review/versions.ts";
import { runEnded, runnerDeclared, runStarted } from "../../runners/events.ts";
import type { Catalogue } from "../../store/workspace/workspace.ts";
import { declared } from "../../teams/instances/declarations.ts";
import { answerKept } from "../../teams/instances/federation/events.ts";
import { secretOverridden } from "../../trust/secrets/overrides.ts";
import { contentErased } from "../../upkeep/erasure/events.ts";

/** Every write loads this, so what needs the operations is imported only when it is asked for. */
export const catalogue: Catalogue = {
  events: [
    review.revisionProposed,
    review.proposalWithdrawn,
    review.commentAdded,
    review.commentCorrected,
    review.commentResolved,
    review.questionAsked,
    review.questionAnswered,
    review.checkRecorded,
    review.decisionMade,
    review.clarificationGiven,
    versionRecorded,
    stackOrdered,
    filesRead,
    runnerDeclared,
    runStarted,
    runEnded,
    fileObserved,
    sourceObserved,
    packetBuilt,
    outputCommitted,
    rollupRequested,
    changeRouted,
    contextGiven,
    agentActivated,
    responseCaptured,
    contentErased,
    secretOverridden,
    recordKept,
    pullFetched,
    reviewPublished,
    declared,
    answerKept,
  ],
  kinds: [
    codeKind,
    {
      ...documentKind,
      read: async (...asked) => (await import("../../kinds/documents/read.ts")).read(...asked),
    },
    {
      ...stateKind,
      read: async (...asked) => (await import("../../kinds/records/show.ts")).read(...asked),
    },
  ],
  indexers: [rejectionsIndexer, factsIndexer, recordsIndexer, judgmentsIndexer, documentsIndexer],
  views: async () => (await import("./registry.ts")).views,
};
