import type { Feature } from "../store/workspace/feature.ts";
import { reportCheck } from "./check.ts";
import { comment, correctComment, resolveComment } from "./comment.ts";
import { decide } from "./decide.ts";
import { decideEach } from "./decide-each.ts";
import { previewDecision } from "./decide-preview.ts";
import { diff } from "./diff.ts";
import { inbox } from "./inbox.ts";
import { revisionLabelsView } from "./inbox-filter.ts";
import { proposal } from "./proposal.ts";
import { proposalsView } from "./proposals-view.ts";
import { answer, ask } from "./question.ts";
import { submitReview } from "./submit.ts";
import { versionsView } from "./versions.ts";
import { wait } from "./wait.ts";
import { withdraw } from "./withdraw.ts";
import { withdrawEach } from "./withdraw-each.ts";

export const review = {
  views: [proposalsView, versionsView, revisionLabelsView],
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
