import { shortId } from "../../base/ids.ts";
import { formatBytes } from "../../base/limits.ts";
import { type Lines, next, paint, plural, table } from "../../base/terminal.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import type { doctor } from "./doctor/doctor.ts";
import type { listQuarantine } from "./quarantine.ts";
import type { status } from "./status.ts";

type Status = ResultOf<typeof status>;

export function renderStatus(store: Status): Lines {
  const { engine, quarantined, inventory } = store;
  const facts = {
    store: store.store,
    engine,
    actor: store.actor,
    holds: `${plural(store.eventCount, "event")}, ${plural(store.proposalCount, "proposal")}`,
    waiting: String(store.waiting),
    quarantine: quarantined > 0 && paint.warning(plural(quarantined, "record")),
    "event set": store.eventSetHash,
  };
  const likely = store.waiting > 0 ? "inbox" : "propose";
  return [
    ...table(
      Object.entries(facts).flatMap(([name, fact]) => (fact ? [[paint.faint(name), fact]] : [])),
    ),
    ...(inventory ? renderInventory(inventory) : []),
    store.newerFormat &&
      paint.warning(
        "\nA newer Countersign has upgraded this ledger, so every write is refused. Upgrade to work with it.",
      ),
    next(store.newerFormat || quarantined > 0 ? "doctor" : likely),
  ];
}

function renderInventory({ bytes, types, largest }: NonNullable<Status["inventory"]>): Lines {
  const sizes = Object.entries(bytes)
    .filter(([, size]) => size > 0)
    .map(([part, size]) => `${part} ${formatBytes(size)}`);
  return [
    `\n${paint.strong("On disk:")} ${sizes.join(", ")}`,
    paint.strong("\nContent by event type"),
    ...table(
      types.map(({ type, events, contentBytes }) => [
        formatBytes(contentBytes),
        type,
        plural(events, "event"),
      ]),
    ),
    paint.strong("\nLargest content"),
    ...table(
      largest.map(({ bytes, eventId, type, name }) => [
        formatBytes(bytes),
        shortId(eventId),
        type,
        name,
      ]),
    ),
  ];
}

export function renderDiagnosis({ checks, formats, problems }: ResultOf<typeof doctor>): Lines {
  const versions = Object.entries(formats).map(([name, format]) => [
    name,
    ...[format.current, format.oldestReadable, format.oldestMigratable].map(String),
  ]);
  return [
    ...table(
      checks.map(({ name, ok, summary }) => [
        ok ? paint.good("ok") : paint.warning("!!"),
        name,
        summary,
      ]),
    ),
    "",
    ...table([
      ["format", "current", "oldest readable", "oldest migratable"].map(paint.faint),
      ...versions,
    ]),
    ...problems.map(({ code, severity, message, fix }) => {
      const painted = severity === "error" ? paint.bad : paint.warning;
      return `\n${painted(`${severity} ${code}`)}: ${message}\n  ${paint.faint("Fix:")} ${fix}`;
    }),
    problems.length === 0 && paint.good("\nNo problems."),
    next("verify"),
  ];
}

export function renderQuarantine({ records }: ResultOf<typeof listQuarantine>): Lines {
  if (records.length === 0) return ["Nothing is in quarantine."];
  return table(
    records.map(({ code, message, file }) => [
      paint.warning(code),
      file ? `${message} ${paint.faint(file)}` : message,
    ]),
  );
}
