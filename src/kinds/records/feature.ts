import type { Feature } from "../../store/workspace/feature.ts";
import { changes, refresh } from "./changes.ts";
import { outputCommitted, packetBuilt, rollupRequested } from "./commit/events.ts";
import { commit, packet, showCommit, triggers } from "./commit/operations.ts";
import { commitsView, unreviewedView } from "./commit/queue.ts";
import { propose, remove } from "./edit.ts";
import { follow } from "./evidence.ts";
import { stateHeadsView } from "./heads-view.ts";
import { history } from "./history.ts";
import { importState } from "./import.ts";
import { stateKind } from "./kind.ts";
import { counts, list } from "./list.ts";
import { heads, resolve } from "./resolve.ts";
import { read, show, stateProposalsView } from "./show.ts";
import { review } from "./worker/review.ts";

export const state = {
  events: [packetBuilt, outputCommitted, rollupRequested],
  views: [stateHeadsView, stateProposalsView, commitsView, unreviewedView],
  kinds: [{ ...stateKind, read }],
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
