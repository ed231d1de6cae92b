import * as z from "zod";
import { readCursor, writeCursor } from "../store/log/cursors.ts";
import type { Lease } from "../store/log/port.ts";
import { refusal } from "../store/workspace/fields.ts";
import { readSettings, writeSettings } from "../store/workspace/home.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import type { Failure } from "./failure.ts";
import { keyOf, type Source, sourcesFolder } from "./settings.ts";

/**
 * How a source's pulls and preflights went. It is kept in cursors, so it is no evidence, and holds
 * only times, counts and codes. An error's words may quote the source, so they stay in a local file.
 */

const KEPT_PULLS = 50;

export const pullRecord = z.object({
  at: z.string().describe("When it started"),
  durationMs: z.number(),
  created: z.int(),
  errorCode: z.string().nullable(),
});
type PullRecord = z.output<typeof pullRecord>;

interface Pulls {
  pulls: PullRecord[];
  /** The start of the last pull that reached the end. */
  checkedAt?: string;
  watermark?: string;
  /** Until when the source has asked to be left alone. */
  notBefore?: string;
}

type Probe = Pick<PullRecord, "at" | "errorCode">;

export async function historyOf(workspace: Workspace, source: Source) {
  const [pulls = { pulls: [] }, probe] = await Promise.all([
    readCursor<Pulls>(workspace.ledger.log, `${keyOf(source)}:pulls`),
    readCursor<Probe>(workspace.ledger.log, `${keyOf(source)}:preflight`),
  ]);
  return { ...pulls, probe };
}

export async function recordPull(
  workspace: Workspace,
  source: Source,
  { lease, watermark, notBefore, ...pull }: PullRecord & Omit<Pulls, "pulls"> & { lease: Lease },
): Promise<void> {
  const before = await historyOf(workspace, source);
  const after: Pulls = {
    pulls: [...before.pulls.slice(1 - KEPT_PULLS), pull],
    checkedAt: pull.errorCode ? before.checkedAt : pull.at,
    watermark,
    notBefore,
  };
  await writeCursor(workspace.ledger.log, `${keyOf(source)}:pulls`, after, lease);
}

export async function recordProbe(workspace: Workspace, source: Source, probe: Probe) {
  await writeCursor(workspace.ledger.log, `${keyOf(source)}:preflight`, probe);
}

/** Where the user's folder is read-only, the code in the cursor has to do. */
export function keepFailure(workspace: Workspace, { name }: Source, error: Failure) {
  return writeSettings(sourcesFolder(workspace, `${name}.error`), error).catch(() => {});
}

export async function failureWith(workspace: Workspace, { name }: Source, code: string) {
  const file = sourcesFolder(workspace, `${name}.error`);
  const kept = await readSettings(file, refusal).catch(() => undefined);
  if (kept?.code === code) return kept;
  const hint = `\`countersign source pull ${name}\` shows the cause.`;
  return { code, message: `It failed with ${code}.`, hint };
}
