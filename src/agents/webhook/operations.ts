import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { decisionMade, questionAsked, revisionProposed } from "../../review/events.ts";
import { countOf, eventById } from "../../store/views/events.ts";
import { writeSettings } from "../../store/workspace/home.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import {
  deliverDue,
  failure,
  fileOf,
  readProgress,
  readWebhook,
  SECRET_PREFIX,
  saveProgress,
  webhook,
} from "./deliver.ts";

const DEFAULT_TYPES = [revisionProposed, questionAsked, decisionMade].map(({ type }) => type);

const status = z.object({
  state: z.enum(["off", "ok", "retrying", "failed"]),
  origin: z.string().nullable().describe("Without the path, which may itself be a secret"),
  types: z.array(z.string()),
  pending: z.int(),
  failure: failure.nullable(),
});
export type WebhookStatus = z.output<typeof status>;

export const webhookStatus = defineOperation({
  name: "webhook.status",
  summary: "Show whether the webhook is delivering, retrying or has failed",
  access: "read",
  input: z.object({}),
  output: status,
  run: ({ workspace }) => describe(workspace),
});

export const setWebhook = defineOperation({
  name: "webhook.set",
  summary: "Post this store's new events to an address",
  access: "person",
  local: true,
  input: webhook.extend({
    secret: webhook.shape.secret.optional().describe("The signing secret; by default, one is made"),
    types: webhook.shape.types
      .optional()
      .describe("The event types; by default revisions, questions and decisions"),
  }),
  output: status.extend({ secret: z.string() }),
  async run({ workspace }, input) {
    await requireKnownTypes(workspace, input.types ?? []);
    const earlier = await readWebhook(workspace);
    const secret =
      input.secret ?? earlier?.secret ?? SECRET_PREFIX + randomBytes(32).toString("base64");
    const types = input.types ?? earlier?.types ?? DEFAULT_TYPES;
    // A new webhook starts from now; a corrected one keeps what is pending.
    const position = earlier
      ? (await readProgress(workspace)).position
      : await workspace.ledger.log.head();
    await saveProgress(workspace, { position });
    await writeSettings(fileOf(workspace), { url: input.url, secret, types });
    return { ...(await describe(workspace)), secret };
  },
});

export const deliverWebhook = defineOperation({
  name: "webhook.deliver",
  summary: "Send the pending events now, also after a failure",
  access: "person",
  input: z.object({ skip: z.boolean().default(false).describe("Give up the event that fails") }),
  output: status.extend({ delivered: z.int() }),
  async run({ workspace, signal }, { skip }) {
    if (!(await readWebhook(workspace)))
      fail("NOT_FOUND", "No webhook is set.", "Set one: countersign webhook set <url>");
    const { position, failure } = await readProgress(workspace);
    if (failure) {
      const skipped = skip ? eventById(workspace.db, failure.eventId) : undefined;
      const dueNow = { position, failure: { ...failure, retryAt: new Date().toISOString() } };
      await saveProgress(workspace, skipped ? { position: skipped.position } : dueNow);
    }
    const delivered = await deliverDue(workspace, signal);
    return { ...(await describe(workspace)), delivered };
  },
});

export const removeWebhook = defineOperation({
  name: "webhook.remove",
  summary: "Stop posting events, and forget the address and the secret",
  access: "person",
  local: true,
  input: z.object({}),
  output: status,
  async run({ workspace }) {
    await rm(fileOf(workspace), { force: true });
    return describe(workspace);
  },
});

async function describe(workspace: Workspace): Promise<WebhookStatus> {
  const { url, types = [] } = (await readWebhook(workspace)) ?? {};
  if (!url) return { state: "off", origin: null, types, pending: 0, failure: null };
  const { position, failure = null } = await readProgress(workspace);
  const pending = countOf(
    workspace.db,
    "events WHERE type IN (SELECT value FROM json_each(?)) AND position > ?",
    JSON.stringify(types),
    position,
  );
  const state = !failure ? "ok" : failure.retryAt ? "retrying" : "failed";
  return { state, origin: new URL(url).origin, types, pending, failure };
}

async function requireKnownTypes(workspace: Workspace, types: readonly string[]): Promise<void> {
  const known = (await workspace.catalogue()).events.map(({ type }) => type);
  const unknown = types.find((type) => !known.includes(type));
  if (unknown === undefined) return;
  fail("INVALID_INPUT", `There is no event type "${unknown}".`, `Choose from ${known.join(", ")}.`);
}
