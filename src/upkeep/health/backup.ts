import { existsSync, statSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { fail, unless } from "../../base/errors.ts";
import { releaseClosedDatabases } from "../../base/sqlite/release.ts";
import { copyDatabase, noteBackups, notedBackups } from "../../store/engines/sqlite/backups.ts";
import { ledgerFile } from "../../store/engines/sqlite/log.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Place } from "../../store/workspace/place.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { passErasures } from "../erasure/other-stores.ts";
import { verify } from "./verify.ts";

const copied = z.object({ file: z.string(), eventCount: z.int(), eventSetHash: z.string() });

export const backup = defineOperation({
  name: "backup",
  summary: "Copy the ledger to one verified file, also while others write",
  access: "write",
  local: true,
  input: z.object({ file: z.string().min(1) }),
  output: copied,
  async run(call, input) {
    const { place, ledger, db } = call.workspace;
    // A ledger that has lost events would still make a copy that verifies.
    await db.refresh();
    const file = resolve(call.cwd, input.file);
    if (existsSync(file))
      fail("ALREADY_EXISTS", `${file} exists, and a backup never overwrites.`, "Name a new file.");
    await mkdir(dirname(file), { recursive: true });
    return withVerifiedCopy(call, liveFile(place), dirname(file), async (copy, holds) => {
      // The copy's own WAL may be in use, so the backup is one more copy, of a file at rest.
      await copyDatabase(copy, `${copy}.whole`);
      await noteBackups(ledger.log, [file]);
      await rename(`${copy}.whole`, file);
      return { file, ...holds };
    });
  },
});

export const restore = defineOperation({
  name: "restore",
  summary: "Verify a backup, then make it this store's ledger",
  access: "person",
  maintainsViews: true,
  local: true,
  input: z.object({
    file: z.string().min(1),
    replace: z
      .boolean()
      .default(false)
      .describe("Allow it where the store has events; they are kept in a .bak"),
  }),
  output: copied.extend({
    replaced: z.string().nullable().describe("Where the earlier ledger is kept"),
  }),
  async run(call, input) {
    const { place, ledger, views } = call.workspace;
    const file = resolve(call.cwd, input.file);
    if (!existsSync(file))
      fail("NOT_FOUND", `${file} does not exist.`, "Name a file that `countersign backup` wrote.");
    if (statSync(file).size === 0)
      fail("VERIFY_FAILED", `${file} is empty.`, "Use another backup.");
    return withVerifiedCopy(call, file, place.store, async (copy, holds) => {
      const [live, events] = [liveFile(place), await ledger.log.head()];
      if (events > 0 && !input.replace) {
        fail(
          "STORE_NOT_EMPTY",
          `This store has ${events} events, and the backup would replace them with its ${holds.eventCount}.`,
          "Add --replace to go on (the present ledger is kept in a .bak file), or restore elsewhere with --store.",
        );
      }
      const restored = await call.workspace.openBeside(dirname(copy));
      const passing = unless(["LEDGER_LOST"], passErasures(call.workspace, restored));
      if (await passing.finally(() => restored.close()))
        call.report("What was erased since the backup stays erased. Run `countersign compact`.");
      return call.workspace.restoring(async (log) => {
        const replaced = (await log.head()) > 0 ? `${live}.${Date.now()}.bak` : null;
        if (replaced) await copyDatabase(live, replaced);
        const known = await notedBackups(log);
        await copyDatabase(copy, live);
        await views.clear();
        await noteBackups(log, [...known, file]);
        return { file, ...holds, replaced };
      });
    });
  },
});

function liveFile({ store, engine }: Place): string {
  if (!engine) return ledgerFile(store);
  return fail(
    "INVALID_INPUT",
    "Backups are files of the SQLite engine.",
    "Use `countersign export`, or this engine's own tools.",
  );
}

/** Verifies a copy, not the original, so that what is used is exactly what was checked. */
async function withVerifiedCopy<T>(
  call: Call,
  source: string,
  near: string,
  work: (copy: string, holds: Omit<z.output<typeof copied>, "file">) => Promise<T>,
): Promise<T> {
  const store = await mkdtemp(join(near, "copy.tmp-"));
  try {
    await copyDatabase(source, ledgerFile(store));
    const workspace = await call.workspace.openBeside(store);
    const { problems, unlisted, eventCount, eventSetHash } = await verify
      .run({ ...call, workspace }, {})
      .finally(() => workspace.close());
    if (problems[0]) {
      fail(
        "VERIFY_FAILED",
        `${source} does not verify. ${problems[0].message} (${problems.length + unlisted} in all)`,
        "Nothing was changed. Use an earlier backup.",
      );
    }
    return await work(ledgerFile(store), { eventCount, eventSetHash });
  } finally {
    await releaseClosedDatabases();
    await rm(store, { recursive: true, force: true });
  }
}
