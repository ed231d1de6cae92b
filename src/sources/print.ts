import { age, indent, type Lines, next, paint, plural, table } from "../base/terminal.ts";
import type { ResultOf } from "../store/workspace/operation.ts";
import type { Failure } from "./connection.ts";
import type { listSources, preflightSources, pullSources } from "./operations.ts";

const NONE = ["There are no sources.", next("source add git")];

const MANY_EVENTS = 100;

const COLOURS = {
  fresh: paint.good,
  stale: paint.warning,
  failed: paint.bad,
  unknown: paint.faint,
};

export function renderSources({ sources }: ResultOf<typeof listSources>): Lines {
  if (sources.length === 0) return NONE;
  return [
    ...table([
      ["source", "module", "status", "pulled", "watermark", "place"].map(paint.faint),
      ...sources.map(({ name, module, status, checkedAt, watermark, place }) => [
        paint.strong(name),
        module,
        COLOURS[status](status),
        checkedAt ? age(checkedAt) : "never",
        watermark ?? "",
        place,
      ]),
    ]),
    ...failures(sources),
    next(sources.every(({ status }) => status === "fresh") ? "brief" : "source pull"),
  ];
}

export function renderProbes({ sources }: ResultOf<typeof preflightSources>): Lines {
  if (sources.length === 0) return NONE;
  return [
    ...table(
      sources.map(({ name, error, found }) => [
        paint.strong(name),
        error ? paint.bad("failed") : paint.good("passed"),
        found ?? "",
      ]),
    ),
    ...failures(sources),
    sources.some(({ error }) => !error) && next("source pull"),
  ];
}

export function renderPulls({ sources, created }: ResultOf<typeof pullSources>): Lines {
  if (sources.length === 0) return NONE;
  const endings = {
    pulled: "",
    failed: paint.bad("failed"),
    busy: paint.warning("another worker is pulling it"),
    stopped: paint.warning("stopped; the next pull completes it"),
  };
  return [
    ...table(
      sources.map((each) => [
        paint.strong(each.name),
        each.created > 0 ? plural(each.created, "new event") : "nothing new",
        endings[each.status],
      ]),
    ),
    ...failures(sources),
    created > 0 &&
      paint.faint(
        `\`state review\` sends each to a runner, which may propose a change to a record${created > MANY_EVENTS ? "; try it with --limit first" : ""}.`,
      ),
    next(created > 0 ? "brief" : "source list"),
  ];
}

function failures(sources: { name: string; error: Failure | null }[]): string[] {
  return sources.flatMap(({ name, error }) =>
    error ? `\n${name}: ${paint.bad(error.code)}: ${error.message}\n${indent(error.hint)}` : [],
  );
}
