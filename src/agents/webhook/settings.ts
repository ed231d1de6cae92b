import { rm } from "node:fs/promises";
import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { homePath, readSettings, writeSettings } from "../../store/workspace/home.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";

/** A store's webhook lives in the user's own folder, so nothing that is pulled can redirect it. */

export const SECRET_PREFIX = "whsec_";

export const webhook = z.object({
  url: z
    .url({ protocol: /^https?$/, error: "must be an http or https address" })
    .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), "must not hold a user name or password"),
  secret: z
    .string()
    .regex(/^whsec_[A-Za-z0-9+/]{32,}=*$/, "must be whsec_ and 24 or more bytes in base64"),
  types: z.array(z.string()).min(1),
});
export type Webhook = z.output<typeof webhook>;

/** Names the settings, the cursor and the lease. Each user of a shared store has their own. */
export function webhookName({ place }: Workspace): string {
  return `webhook-${sha256(JSON.stringify([place.store, homePath()])).slice(0, 16)}`;
}

const fileOf = (workspace: Workspace) => homePath("webhooks", `${webhookName(workspace)}.json`);

export function readWebhook(workspace: Workspace): Promise<Webhook | undefined> {
  return readSettings(fileOf(workspace), webhook);
}

export function saveWebhook(workspace: Workspace, value: Webhook): Promise<void> {
  return writeSettings(fileOf(workspace), value);
}

export function deleteWebhook(workspace: Workspace): Promise<void> {
  return rm(fileOf(workspace), { force: true });
}
