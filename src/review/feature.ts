import type { Feature } from "../store/workspace/feature.ts";
import { reportCheck } from "./check.ts";
import { comment, correctComment, resolveComment } from "./comment.ts";
import { decide } from "./decide.ts";
import { decideEach } from "./decide-each.ts";
import { previewDecision } from "./decide-preview.ts";
import { diff } from "./diff.ts";
import * as events from "./events.ts";
import { inbox } from "./inbox.ts";
import { revisionLabelsView } from "./inbox-filter.ts";
import { proposal } from "./proposal.ts";
import { proposalsView } from "./proposals-view.ts";
import { answer, ask } from "./question.ts";
import { rejectionsIndexer } from "./related.ts";
import { submitReview } from "./submit.ts";
import { versionRecorded, versionsView } from "./versions.ts";
import { wait } from "./wait.ts";
import { withdraw } from "./withdraw.ts";
import { withdrawEach } from "./withdraw-each.ts";

export const review = {
  events: [
    events.revisionProposed,
    events.proposalWithdrawn,
    events.commentAdded,
    events.commentCorrected,
    events.commentResolved,
    events.questionAsked,
    events.questionAnswered,
    events.checkRecorded,
    events.decisionMade,
    events.clarificationGiven,
    versionRecorded,
  ],
  views: [proposalsView, versionsView, revisionLabelsView],
  indexers: [rejectionsIndexer],
  operations: [
    inbox,
    proposal,
    diff,
    wait,
    comment,
    correctComment,
    resolveComment,
    ask,
    answer,
    reportCheck,
    decide,
    decideEach,
    previewDecision,
    submitReview,
    withdraw,
    withdrawEach,
  ],
} satisfies Feature;
