import type { Feature } from "../../store/workspace/feature.ts";
import { acceptWithEdits } from "./accept.ts";
import { compareVersions, diffVersions } from "./compare.ts";
import { exportFile, showFile, updateFile } from "./export.ts";
import { importFile } from "./import.ts";
import { exportJudgments, lineage } from "./judgments.ts";
import { proposePlan, proposePlanFile } from "./plan.ts";
import { documentProposalsView, proposeDocument } from "./propose.ts";
import { listDocuments, showDocument } from "./read.ts";
import { previewMerge, refreshProposal } from "./refresh.ts";
import { runOnDocument } from "./run.ts";
import { createDocument, restoreVersion, saveDocument } from "./save.ts";

export const documents = {
  views: [documentProposalsView],
  operations: [
    createDocument,
    importFile,
    saveDocument,
    restoreVersion,
    showDocument,
    listDocuments,
    compareVersions,
    diffVersions,
    exportFile,
    showFile,
    updateFile,
    proposeDocument,
    proposePlan,
    proposePlanFile,
    previewMerge,
    refreshProposal,
    runOnDocument,
    acceptWithEdits,
    lineage,
    exportJudgments,
  ],
} satisfies Feature;
