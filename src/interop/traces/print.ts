import { type Lines, next, paint, plural, table } from "../../base/terminal.ts";
import type { TraceOutcome } from "./trace.ts";

export function renderTrace(outcome: TraceOutcome, keptIn: string | undefined): Lines {
  const { ingest, commit, activation, response, deliveries } = outcome;
  const rows = [
    ingest && [
      "Ingested",
      ingest.created ? ingest.id : `a duplicate, by ${ingest.duplicateReason}`,
    ],
    commit && ["Commit", commit.status.replace("_", " ")],
    ...(commit?.materialized_snapshot_refs ?? []).map((id) => ["Changed", id]),
    ...(commit?.accepted_memory_entry_refs ?? []).map((id) => ["Remembered", id]),
    ...(commit?.pending_approvals ?? []).map(({ summary }) => ["Waits", summary]),
    ...(commit?.rejected_proposals ?? []).map(({ reason }) => ["Refused", reason]),
    ...(commit?.queued_rollup_requests ?? []).map((rollup) => ["Rollup", rollup.state_object_id]),
    ...Object.entries(deliveries).map(([persona, changes]) => [
      "Routed",
      `${plural(changes.length, "change")} to ${persona}`,
    ]),
    outcome.package && ["Package", outcome.package.id],
    activation && ["Activation", activation.id],
    response && ["Response", response.id],
  ];
  const texts = [outcome.packageText, outcome.activationText];
  return [
    paint.strong(outcome.title),
    ...table(rows.filter((row) => row !== null)),
    ...texts.map((text) => text && `\n${text}`),
    keptIn
      ? next(`--store ${JSON.stringify(keptIn)} log`)
      : paint.faint("\nIts store was thrown away. To look inside, add --store and a new folder."),
  ];
}
