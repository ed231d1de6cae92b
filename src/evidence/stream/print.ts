import { shortId } from "../../base/ids.ts";
import { formatBytes } from "../../base/limits.ts";
import { age, indent, type Lines, next, paint, table } from "../../base/terminal.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import { provenanceWords } from "../../trust/print.ts";
import type { event as showEvent } from "./event.ts";
import type { log } from "./log.ts";

export function renderEvents(events: ResultOf<typeof log>["events"]): string[] {
  return table(
    events.map(({ id, occurredAt, type, actor, headline }) => [
      shortId(id),
      paint.faint(age(occurredAt)),
      paint.accent(type),
      paint.faint(actor),
      headline.length > 80 ? `${headline.slice(0, 79).toWellFormed()}…` : headline,
    ]),
  );
}

export function renderEvent(event: ResultOf<typeof showEvent>): Lines {
  const fields = {
    id: event.id,
    subject: event.subject,
    actor: event.actor,
    occurred: event.occurredAt,
    source: event.source,
    signed: provenanceWords(event.provenance) + (event.counts ? "" : ", so it does not count here"),
  };
  return [
    `${paint.accent(event.type)}  ${paint.strong(event.headline)}`,
    ...table(Object.entries(fields).map(([name, value]) => [paint.faint(name), value])),
    ...event.content.map(
      ({ field, ref, state, onDisk, text, size, truncated }) =>
        `\n${paint.strong(field)}\n${indent(text ?? `${ref} (${state}${state !== "removed" ? "" : onDisk ? ", still on disk" : ", and gone"})`)}${truncated ? paint.faint(`\n… That is the start of ${formatBytes(size ?? 0)}. The workbench shows it all.`) : ""}`,
    ),
    event.links.length > 0 && `\n${paint.strong("Links")}`,
    ...renderEvents(event.links).map((line) => indent(line)),
    next(`show ${shortId(event.subject)}`),
  ];
}
