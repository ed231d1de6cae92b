import * as z from "zod";
import { readCursor, writeCursor } from "../store/log/cursors.ts";
import type { Lease } from "../store/log/port.ts";
import { refusal } from "../store/workspace/fields.ts";
import { readSettings, writeSettings } from "../store/workspace/home.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import { moduleDeclaration } from "./declaration.ts";
import { loadModule } from "./load.ts";
import {
  type Failure,
  failureOf,
  keyOf,
  type Source,
  sourceNamed,
  sourceNames,
  sourcesFolder,
} from "./settings.ts";

/**
 * How a source's pulls and preflights went. It is kept in cursors, so it is no evidence, and holds
 * only times, counts and codes. An error's words may quote the source, so they stay in a local file.
 */

const KEPT_PULLS = 50;

const pullRecord = z.object({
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
  /** The end of its rate limit. */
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

export function recordProbe(workspace: Workspace, source: Source, probe: Probe) {
  return writeCursor(workspace.ledger.log, `${keyOf(source)}:preflight`, probe);
}

/** If the user's folder is read-only, only the error code in the cursor is kept. */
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

export const sourceHealth = z.object({
  name: z.string(),
  module: z.string(),
  place: z.string(),
  declaration: moduleDeclaration.nullable().describe("Null if its settings cannot be read"),
  status: z.enum(["fresh", "stale", "failed", "unknown"]),
  reason: z.string().describe("The status in a sentence, which names no place and quotes nothing"),
  checkedAt: z.string().nullable().describe("The start of the last pull that reached the end"),
  watermark: z.string().nullable().describe("The latest change that a pull has seen"),
  staleAfter: z.string().nullable(),
  refreshRequired: z.boolean().describe("Whether to pull before acting on it outside"),
  error: refusal.nullable(),
  access: z
    .object({ status: z.enum(["passed", "failed", "planned"]), checkedAt: z.string().nullable() })
    .describe("By the last preflight or pull; planned before either"),
  pulling: z.boolean(),
  lastPull: pullRecord.nullable(),
  pulls: z.array(pullRecord).describe("The most recent ones, oldest first"),
});
export type SourceHealth = z.output<typeof sourceHealth>;

/** Every source of this store, from one small file and two cursors each. It contacts none. */
export async function healthOfSources(workspace: Workspace, now = new Date()) {
  const read = async (name: string) => healthOf(workspace, await sourceNamed(workspace, name), now);
  const names = await sourceNames(workspace);
  return Promise.all(names.map((name) => read(name).catch((error) => unreadable(name, error))));
}

export async function healthOf(
  workspace: Workspace,
  source: Source,
  now = new Date(),
): Promise<SourceHealth> {
  // No third party's code runs here: its declaration was copied when the source was added.
  const declaration = source.declaration ?? (await loadModule(source)).declaration;
  const { pulls, probe, checkedAt = null, watermark = null } = await historyOf(workspace, source);
  const lastPull = pulls.at(-1) ?? null;
  const contact = probe && probe.at > (lastPull?.at ?? "") ? probe : lastPull;
  // A passed preflight does not clear a failed pull.
  const errorCode = contact?.errorCode ?? lastPull?.errorCode;
  const seconds = source.staleAfterSeconds ?? declaration.freshness.staleAfterSeconds;
  const staleAfter = checkedAt && new Date(Date.parse(checkedAt) + seconds * 1000).toISOString();
  const freshness = now.toISOString() > (staleAfter ?? "") ? "stale" : "fresh";
  const status = errorCode ? "failed" : checkedAt ? freshness : "unknown";
  const last = checkedAt ? `It was last pulled at ${checkedAt}.` : "It has never been pulled.";
  return {
    name: source.name,
    module: source.module,
    place: source.place,
    declaration,
    status,
    reason: errorCode ? `It failed with ${errorCode}. ${last}` : last,
    checkedAt,
    watermark,
    staleAfter,
    refreshRequired: status !== "fresh" || declaration.freshness.refreshBeforeExternalAction,
    error: errorCode ? await failureWith(workspace, source, errorCode) : null,
    access: contact
      ? { status: contact.errorCode ? "failed" : "passed", checkedAt: contact.at }
      : { status: "planned", checkedAt: null },
    pulling: (await workspace.ledger.log.heldLeases(keyOf(source))).length > 0,
    lastPull,
    pulls,
  };
}

/** A source with unreadable settings is listed as failed, beside the others. */
function unreadable(name: string, error: unknown): SourceHealth {
  return {
    name,
    module: "",
    place: "",
    declaration: null,
    status: "failed",
    reason: "Its settings cannot be read.",
    checkedAt: null,
    watermark: null,
    staleAfter: null,
    refreshRequired: true,
    error: failureOf(error),
    access: { status: "failed", checkedAt: null },
    pulling: false,
    lastPull: null,
    pulls: [],
  };
}
