import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { openSqliteLog } from "../../src/store/engines/sqlite/log.ts";
import { refusals } from "../../src/store/log/refusals.ts";

/** For each promise, a plausible mistake: the methods that it puts in place of the correct ones. */
export const flaws = {
  "1: a reused key is let through": (log) => ({
    append: (batch) => log.append({ ...batch, keepConflicts: true }),
  }),

  "2: keys are checked under a lock that only this process sees": (log) => ({
    append: oneAtATime(async (batch) => {
      for (const { id, key } of batch.entries) {
        if (((await log.findByKey(key))?.id ?? id) !== id) throw refusals.keyConflict();
      }
      await sleep(2);
      return log.append({ ...batch, keepConflicts: true });
    }),
  }),

  "3: REPLACE passes by the triggers": (_log, folder) => {
    const connection = new DatabaseSync(join(folder, "ledger.sqlite"));
    connection.exec("DROP TRIGGER IF EXISTS entries_no_replace");
    connection.close();
    return {};
  },

  "4: writes are acknowledged from memory, and saved on closing": (log) => {
    const unsaved = [];
    return {
      async append(batch) {
        if (batch.guard) return log.append(batch);
        unsaved.push(batch);
        return [];
      },
      async read(...page) {
        await Promise.all(unsaved.splice(0).map(log.append));
        return log.read(...page);
      },
      async close() {
        await Promise.all(unsaved.splice(0).map(log.append));
        await log.close();
      },
    };
  },

  "5: content is committed after its entries": (log) => ({
    async append({ contents = [], ...batch }) {
      const results = await log.append(batch);
      await log.putContent(contents);
      return results;
    },
  }),

  "6: guards are checked under a lock that only this process sees": (log) => ({
    append: oneAtATime(async ({ guard, ...batch }) => {
      const stored = await Promise.all(batch.entries.map(({ id }) => log.findById(id)));
      if (stored.includes(undefined)) await log.append({ entries: [], guard });
      await sleep(2);
      return log.append(batch);
    }),
  }),

  "7: a large batch is numbered first and shows later": (log) => {
    const hidden = new Set();
    return {
      async append(batch) {
        if (batch.entries.length < 50) return log.append(batch);
        for (const { id } of batch.entries) hidden.add(id);
        const results = await log.append(batch);
        await sleep(20);
        hidden.clear();
        return results;
      },
      read: async (...page) => (await log.read(...page)).filter(({ id }) => !hidden.has(id)),
    };
  },

  "8: text is normalised": (log) => ({
    append: (batch) =>
      log.append({
        ...batch,
        entries: batch.entries.map((entry) => ({ ...entry, body: entry.body.normalize() })),
      }),
  }),

  "10: a batch's lease is not checked": (log) => ({
    append: (batch) => log.append({ ...batch, lease: undefined }),
  }),
};

export async function openFlawed(flaw, folder) {
  const log = await openSqliteLog(folder);
  return { ...log, ...flaws[flaw]?.(log, folder) };
}

/** What child processes import: the correct engine, unless their module URL names a flaw. */
export const open = (folder) =>
  openFlawed(new URL(import.meta.url).searchParams.get("flaw"), folder);

function oneAtATime(work) {
  let last = Promise.resolve();
  return (batch) => {
    const result = last.then(() => work(batch));
    last = result.catch(() => {});
    return result;
  };
}
