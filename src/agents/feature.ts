import type { Feature } from "../store/workspace/feature.ts";
import { feedback } from "./feedback.ts";
import { conversationProposalsView } from "./hooks/conversation.ts";
import { deliverWebhook, removeWebhook, setWebhook, webhookStatus } from "./webhook/operations.ts";

export const agents = {
  views: [conversationProposalsView],
  operations: [feedback, webhookStatus, setWebhook, deliverWebhook, removeWebhook],
} satisfies Feature;
