import * as z from "zod";
import { revisionProposed } from "../../review/events.ts";
import { loadWithDraft } from "../../review/load.ts";
import { describeWithRelated } from "../../review/proposal.ts";
import { proposalWithRelated } from "../../review/schema.ts";
import { pageOfComments } from "../../review/threads.ts";
import { headsOf } from "../../review/versions.ts";
import { findKind } from "../../store/workspace/feature.ts";
import { idInput, pageSize } from "../../store/workspace/fields.ts";
import { landingStatus } from "../../store/workspace/landing-status.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { lookUpWithDrafts } from "../../store/workspace/watcher.ts";
import { describeEvent, eventDetail, subjectKindOf } from "./event.ts";
import { eventSummary, log } from "./log.ts";
import { searchTextOf } from "./wording.ts";

const RECENT_EVENTS = 20;

const subjectDetail = z.object({
  id: z.string(),
  kind: z.string().nullable(),
  heads: z.array(z.object({ id: z.string(), text: z.string() })),
  events: z.array(eventSummary).describe("The most recent"),
});

export const show = defineOperation({
  name: "show",
  summary: "Read whatever an id names: a proposal, another subject or an event",
  access: "read",
  anonymous: true,
  input: z.object({
    id: idInput,
    limit: pageSize(500).describe("How many of a proposal's last comments to give"),
    before: z.int().optional().describe("For earlier comments: the `next` of the page before"),
  }),
  output: z.discriminatedUnion("object", [
    proposalWithRelated.extend({
      object: z.literal("proposal"),
      next: z.int().optional().describe("Present if it has earlier comments"),
      ...landingStatus.partial().shape,
    }),
    subjectDetail.extend({ object: z.literal("subject") }),
    eventDetail.extend({ object: z.literal("event") }),
  ]),
  async run(call, { id, ...page }) {
    const { workspace } = call;
    const { db } = workspace;
    const { subject, event } = await lookUpWithDrafts(workspace, id);
    if (event && event.type !== revisionProposed.type) {
      return { object: "event" as const, ...(await describeEvent(workspace, event.id)) };
    }
    const review = await loadWithDraft(workspace, subject);
    if (review) {
      const kind = await findKind(workspace, review.latest.payload.kind);
      const landing = await kind?.landing?.statusOf(call, review.id);
      const { comments, next } = pageOfComments(db, review.id, page);
      return {
        object: "proposal" as const,
        next: next ?? undefined,
        ...(await describeWithRelated(workspace, review, review.latest, comments)),
        ...landing,
      };
    }

    const heads = headsOf(db, subject).map(async (head) => ({
      id: head.id,
      text: await searchTextOf(workspace, head),
    }));
    return {
      object: "subject" as const,
      id: subject,
      kind: subjectKindOf(db, subject),
      heads: await Promise.all(heads),
      events: (await log.run(call, { subject, limit: RECENT_EVENTS })).events,
    };
  },
});
