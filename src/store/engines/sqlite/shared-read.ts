import type { Database } from "../../../base/sqlite/database.ts";

type Query = <T>(work: () => T) => Promise<T>;

/** Lookups that start together share one transaction, whose lock costs as much as one of them. */
export function sharedReads(db: Database, query: Query): Query {
  let next: { lookups: (() => unknown)[]; answers: Promise<unknown[]> } | undefined;

  async function answer(lookups: (() => unknown)[]): Promise<unknown[]> {
    await Promise.resolve();
    next = undefined;
    return query(() => {
      if (lookups.length > 1) db.run("BEGIN");
      try {
        return lookups.map((lookUp) => lookUp());
      } finally {
        db.rollBack();
      }
    });
  }

  return <T>(lookUp: () => T) => {
    const lookups = next?.lookups ?? [];
    next ??= { lookups, answers: answer(lookups) };
    const at = lookups.push(lookUp) - 1;
    return next.answers.then((answers) => answers[at] as T);
  };
}
