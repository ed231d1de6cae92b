import type { Feature } from "../../store/workspace/feature.ts";
import { changes, refresh } from "./changes.ts";
import { commit, packet, showCommit, triggers } from "./commit/operations.ts";
import { commitsView, unreviewedView } from "./commit/queue.ts";
import { propose, remove } from "./edit.ts";
import { follow } from "./evidence.ts";
import { stateHeadsView } from "./heads-view.ts";
import { history } from "./history.ts";
import { importState } from "./import.ts";
import { counts, list } from "./list.ts";
import { heads, resolve } from "./resolve.ts";
import { show, stateProposalsView } from "./show.ts";
import { review } from "./worker/review.ts";

export const state = {
  views: [stateHeadsView, stateProposalsView, commitsView, unreviewedView],
  operations: [
    list,
    counts,
    show,
    history,
    heads,
    resolve,
    follow,
    propose,
    changes,
    refresh,
    importState,
    remove,
    triggers,
    packet,
    commit,
    showCommit,
    review,
  ],
} satisfies Feature;
