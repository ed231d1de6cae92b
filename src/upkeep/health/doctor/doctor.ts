import { existsSync } from "node:fs";
import * as z from "zod";
import { explain } from "../../../base/errors.ts";
import { formats } from "../../../base/formats.ts";
import { inspectSqliteLog, ledgerFile } from "../../../store/engines/sqlite/log.ts";
import type { Log } from "../../../store/log/port.ts";
import { openLog, requireLedger } from "../../../store/workspace/engines.ts";
import { requireNoRestore } from "../../../store/workspace/log-in-place.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Place } from "../../../store/workspace/place.ts";
import type { Note, Target } from "./check.ts";
import { checkClients } from "./clients.ts";
import { checkFolder, checkGit, checkKeys } from "./machine.ts";
import { checkLedger, checkLeftovers, checkTrust, checkViews } from "./store.ts";

const CHECKS = {
  folder: checkFolder,
  ledger: checkLedger,
  views: checkViews,
  leftovers: checkLeftovers,
  keys: checkKeys,
  trust: checkTrust,
  git: checkGit,
  agents: checkClients,
};

const problem = z.object({
  code: z.string(),
  severity: z
    .enum(["error", "warning"])
    .describe("An error stops work, or puts the record at risk"),
  message: z.string(),
  fix: z.string(),
});
type Problem = z.output<typeof problem>;

const diagnosis = z.object({
  ok: z.boolean().describe("No problem is an error"),
  problems: z.array(problem),
  checks: z.array(z.object({ name: z.string(), ok: z.boolean(), summary: z.string() })),
  formats: z.record(
    z.string(),
    z.object({
      holds: z.string(),
      current: z.int(),
      oldestReadable: z.int(),
      oldestMigratable: z.int(),
    }),
  ),
});
type Diagnosis = z.output<typeof diagnosis>;

export const doctor = defineOperation({
  name: "doctor",
  summary: "Look for problems with the store, keys, git and agents, changing nothing",
  access: "read",
  local: true,
  maintainsViews: true,
  input: z.object({}),
  output: diagnosis,
  run: ({ workspace: { place, ledger }, actor }) =>
    diagnose({ place, actor, log: async () => ledger.log }),
});

/** For a store that is not open, since opening would create, upgrade or repair it. */
export async function diagnoseClosed(place: Place, actor: string): Promise<Diagnosis> {
  let opened: Promise<Log | undefined> | undefined;
  try {
    return await diagnose({ place, actor, log: () => (opened ??= existingLog(place)) });
  } finally {
    await (await opened?.catch(() => undefined))?.close();
  }
}

/** Another engine has no way to open for looking only, so it must have been used from here. */
async function existingLog(place: Place): Promise<Log | undefined> {
  const { store, engine } = place;
  if (engine) return existsSync(store) ? openLog(engine) : undefined;
  requireLedger(store);
  requireNoRestore(place);
  return existsSync(ledgerFile(store)) ? inspectSqliteLog(store) : undefined;
}

async function diagnose(target: Target): Promise<Diagnosis> {
  const problems: Problem[] = [];
  const checks: Diagnosis["checks"] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    const found: Problem[] = [];
    const error: Note = (code, message, fix) =>
      found.push({ code, severity: "error", message, fix });
    const warning: Note = (code, message, fix) =>
      found.push({ code, severity: "warning", message, fix });
    const summary = await check(target, { error, warning }).catch((thrown: unknown) => {
      const { code, message, hint } = explain(thrown);
      error(code, message, hint);
      return "could not be checked";
    });
    checks.push({ name, ok: found.length === 0, summary });
    // One fault, such as a damaged ledger, may stop several checks.
    const known = new Set(problems.map(({ code }) => code));
    problems.push(
      ...found.filter(({ code, severity }) => severity !== "error" || !known.has(code)),
    );
  }
  return { ok: problems.every(({ severity }) => severity !== "error"), problems, checks, formats };
}
