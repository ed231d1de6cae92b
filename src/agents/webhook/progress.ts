import * as z from "zod";
import type { Lease } from "../../store/log/port.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { webhookName } from "./settings.ts";

/** The pause before each retry. After the last, delivery stops until a person resumes it. */
const BACKOFF_SECONDS = [1, 5, 30, 120, 600];

export const failure = z.object({
  eventId: z.string(),
  attempts: z.int(),
  error: z.string(),
  retryAt: z.string().nullable().describe("Null once the retries are used up"),
});
type Failure = z.output<typeof failure>;

/** Events up to `position` are delivered. A failure is that of the next one. */
const progress = z.object({ position: z.int(), failure: failure.optional() });
export type Progress = z.output<typeof progress>;

export async function readProgress(workspace: Workspace): Promise<Progress> {
  const value = await workspace.ledger.log.getCursor(webhookName(workspace));
  return value ? progress.parse(JSON.parse(value)) : { position: 0 };
}

export async function saveProgress(workspace: Workspace, value: Progress, lease?: Lease) {
  const cursor = { name: webhookName(workspace), value: JSON.stringify(value) };
  await workspace.ledger.append({ events: [], cursor, lease });
}

export function failedAgain({ failure }: Progress, eventId: string, error: string): Failure {
  const earlier = failure?.attempts ?? 0;
  const pause = BACKOFF_SECONDS[earlier];
  const retryAt = pause ? new Date(Date.now() + pause * 1000).toISOString() : null;
  return { eventId, attempts: earlier + 1, error, retryAt };
}

export function isDue({ failure }: Progress): boolean {
  return !failure || (failure.retryAt !== null && Date.parse(failure.retryAt) <= Date.now());
}
