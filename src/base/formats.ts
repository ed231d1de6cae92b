import { CountersignError, fail } from "./errors.ts";

export interface Format {
  holds: string;
  current: number;
  /** The oldest version that is read while what is stored stays as it is. */
  oldestReadable: number;
  /** The oldest version that can be brought to the current one at all. */
  oldestMigratable: number;
}

const first = { current: 1, oldestReadable: 1, oldestMigratable: 1 };

/** Every durable format and process protocol. docs/store.md carries the same table. */
export const formats = {
  event: { holds: "one event, with its payload and the content that it names", ...first },
  sqlite: { holds: "the tables of `ledger.sqlite`", ...first, current: 2 },
  runner: { holds: "the messages between Countersign and a process runner", ...first },
  source: { holds: "the messages between Countersign and a source module's process", ...first },
  receipt: { holds: "a decision with its proofs, to verify with no store", ...first, current: 2 },
  passkeys: { holds: "a project's `.countersign/passkeys.json`", ...first },
  postgres: {
    holds: "the `countersign` schema of a PostgreSQL database",
    ...first,
    current: 2,
    oldestReadable: 2,
  },
  jazz: { holds: "the tables of a Jazz store", ...first },
  bundle: {
    holds: "packs of events and content in a folder or git tree, and the sync routes",
    ...first,
    current: 2,
  },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof formats;

export function newerFormat(
  name: FormatName,
  found: number,
  where: string,
  { current }: Pick<Format, "current"> = formats[name],
) {
  return new CountersignError(
    "NEWER_FORMAT",
    `${where} has ${name} format ${found}; this program knows format ${current}.`,
    "Nothing was changed. Upgrade Countersign to work with it.",
  );
}

/** A format with the steps between its versions. The first one leaves `oldestMigratable`. */
export interface History<Step> extends Format {
  name: FormatName;
  steps: readonly Step[];
}

/** It refuses a gap, so a version cannot be raised without the step that leads to it. */
export function historyOf<Step>(
  name: FormatName,
  steps: readonly Step[],
  format: Format = formats[name],
): History<Step> {
  const needed = format.current - format.oldestMigratable;
  if (steps.length !== needed) {
    throw new Error(`The ${name} format needs ${needed} migrations, and has ${steps.length}.`);
  }
  return { ...format, name, steps };
}

/** In order, the steps from version `found` to the current one. */
export function stepsFrom<Step>(history: History<Step>, found: number, where: string): Step[] {
  const { name, current, oldestMigratable, steps } = history;
  if (found > current) throw newerFormat(name, found, where, history);
  if (found < 1) {
    fail(
      "INVALID_FORMAT",
      `${where} claims ${name} format ${found}, which has never existed.`,
      "Nothing was changed. Keep a copy of it, then restore a backup.",
    );
  }
  if (found < oldestMigratable) {
    fail(
      "OLDER_FORMAT",
      `${where} has ${name} format ${found}; this program upgrades from format ${oldestMigratable} on.`,
      "Nothing was changed. Open it once with an earlier Countersign, which can take it that far.",
    );
  }
  return steps.slice(found - oldestMigratable);
}
