import { shortId } from "../../base/ids.ts";
import {
  age,
  asJson,
  indent,
  type Lines,
  next,
  nextPage,
  paint,
  plural,
  table,
} from "../../base/terminal.ts";
import { renderRelated } from "../../review/commands/print.ts";
import { statusWords } from "../../review/commands/words.ts";
import { isFinished } from "../../review/settle.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import type { acceptWithEdits } from "./accept.ts";
import type { diffVersions } from "./compare.ts";
import type { exportFile } from "./export.ts";
import type { importFile } from "./import.ts";
import type { lineage as showLineage } from "./lineage.ts";
import type { listDocuments } from "./list.ts";
import type { proposeDocument } from "./propose.ts";
import type { showDocument } from "./read.ts";
import type { runOnDocument } from "./run.ts";
import type { saveDocument } from "./save.ts";

export function saved({
  documentId,
  versionId,
  title,
  unchanged,
}: ResultOf<typeof saveDocument>): Lines {
  const [id, version] = [shortId(documentId), shortId(versionId)];
  return [
    `Document ${paint.accent(id)}: ${paint.strong(title)}`,
    unchanged ? `Version ${version} has this text already.` : `Recorded version ${version}.`,
    next(`doc show ${id}`),
  ];
}

export function imported(result: ResultOf<typeof importFile>): Lines {
  const { path, proposalId, status, heads } = result;
  if (proposalId && status) {
    const id = shortId(proposalId);
    if (!result.unchanged)
      return [
        `${path} has changed, so its text is proposed as ${paint.accent(id)}.`,
        next(`wait ${id}`),
      ];
    return [
      `${path} holds the text of proposal ${paint.accent(id)} (${statusWords(status)}), so nothing was recorded.`,
      next(isFinished(status) ? `doc export ${shortId(result.documentId)}` : `show ${id}`),
    ];
  }
  const note = `A working copy of ${path}. Only \`doc export\` writes to the file.`;
  return saved(result).toSpliced(2, 0, note, competing(heads));
}

export function exported({ path, versionId }: ResultOf<typeof exportFile>): Lines {
  return [`Wrote version ${shortId(versionId)} to ${path}.`];
}

export function listed({ documents, next: before }: ResultOf<typeof listDocuments>): Lines {
  const [first] = documents;
  if (!first) return ["No documents were found.", next('doc new --title "…"')];
  const rows = documents.map(({ id, title, versionCount, headCount, waiting, occurredAt }) => [
    paint.accent(shortId(id)),
    paint.faint(age(occurredAt)),
    plural(versionCount, "version"),
    headCount > 1 ? paint.warning(plural(headCount, "head")) : "",
    waiting > 0 ? `${waiting} waiting` : "",
    title,
  ]);
  return [...table(rows), nextPage("--before", before), next(`doc show ${shortId(first.id)}`)];
}

export function shown(document: ResultOf<typeof showDocument>): Lines {
  const { title, body, versionId, versions, heads, sources, path, proposals } = document;
  const [id, version] = [shortId(document.documentId), shortId(versionId)];
  const number = versions.findIndex((each) => each.id === versionId) + 1;
  const isHead = heads.includes(versionId);
  const rows = proposals.map(({ id, status, title, stale }) => [
    paint.accent(shortId(id)),
    statusWords(status) + (stale && status === "open" ? ", on a stale base" : ""),
    title,
  ]);
  return [
    `Document ${paint.accent(id)}: ${paint.strong(title)}`,
    `Version ${number} of ${versions.length} (${version})${isHead ? "" : ", not the head"}`,
    ...(path
      ? [`A working copy of ${path}`]
      : sources.map((event) => `From ${shortId(event.id)}: ${event.headline || event.type}`)),
    competing(heads),
    body.trim() ? `\n${indent(body)}` : null,
    rows.length > 0 && `\n${paint.strong("Proposals")}\n${indent(table(rows).join("\n"))}`,
    next(isHead ? nextOnHead(document) : `doc restore ${version}`),
  ];
}

function nextOnHead({
  documentId,
  versionId,
  body,
  proposals,
}: ResultOf<typeof showDocument>): string {
  const id = shortId(documentId);
  const open = proposals.findLast(({ status, stale }) => status === "open" && !stale);
  if (open) return `diff ${shortId(open.revisionId)}`;
  return body.trim()
    ? `doc run ${id} -m "…"`
    : `doc save ${id} --base ${shortId(versionId)} --file <file>`;
}

export function history(
  document: Pick<ResultOf<typeof showDocument>, "heads" | "versions">,
): Lines {
  const rows = document.versions.map(({ id, number, head, origin, actor, occurredAt, title }) => [
    String(number),
    paint.accent(shortId(id)),
    head ? paint.strong("head") : "",
    origin,
    paint.faint(age(occurredAt)),
    actor,
    title,
  ]);
  const pair = document.versions.slice(-2).map(({ id }) => shortId(id));
  return [
    ...table(rows.reverse()),
    competing(document.heads),
    next(`doc ${pair.length > 1 ? "diff" : "show"} ${pair.join(" ")}`),
  ];
}

export function patch({ patch }: ResultOf<typeof diffVersions>): Lines {
  if (!patch) return ["They have the same title and body."];
  const painters = new Map([
    ["+", paint.good],
    ["-", paint.bad],
    ["@", paint.accent],
  ]);
  const lines = patch.trimEnd().split("\n");
  return lines.map((line) => painters.get(line.charAt(0))?.(line) ?? line);
}

export function proposed(result: ResultOf<typeof proposeDocument>): Lines {
  const { title, revisionNumber, revisionId, status, unchanged } = result;
  const id = shortId(result.proposalId);
  const verb = unchanged ? "Already proposed as" : revisionNumber > 1 ? "Revised" : "Proposed";
  return [
    `${verb} ${paint.accent(id)}: ${paint.strong(title)}`,
    `Revision ${revisionNumber} (${shortId(revisionId)}), ${statusWords(status)}`,
    ...renderRelated(result),
    next(`${status === "open" ? "wait" : "show"} ${id}`),
  ];
}

export function ran(result: ResultOf<typeof runOnDocument>): Lines {
  const { runId, runner, fixture, proposalId, revisionId } = result;
  const [proposal, revision] = [proposalId, revisionId].map((id) => shortId(id ?? ""));
  if (result.unchanged) {
    return [
      `Run ${shortId(runId)} by ${runner} returned the same edit as revision ${revision}, so there is nothing new to review.`,
      next(`doc run <doc> --revises ${proposal} -m "…"`),
    ];
  }
  return [
    `Run ${shortId(runId)} by ${runner} proposed ${paint.accent(`${proposal}`)} (revision ${revision}).`,
    fixture &&
      paint.faint(
        "The fixture runner uses no model. Name another with --runner; `runner add` sets one up.",
      ),
    paint.faint(
      `Once you have read it, \`doc accept ${revision}\` takes it, or with --hunks 1,3 part of it; \`request-changes ${revision} -m "…"\` sends it back.`,
    ),
    next(`diff ${revision}`),
  ];
}

export function accepted({
  decisionId,
  revisionId,
  status,
  versionIds,
  path,
}: ResultOf<typeof acceptWithEdits>): Lines {
  const [version] = versionIds.map(shortId);
  return [
    `Revision ${shortId(revisionId)}: ${statusWords(status)} (decision ${shortId(decisionId)}).`,
    version && `It appended version ${version}.`,
    version && path && `${path} stays as it is until you export.`,
    next(version ? `doc ${path ? "export" : "show"} ${version}` : `show ${shortId(revisionId)}`),
  ];
}

export function traced(lineage: ResultOf<typeof showLineage>): Lines {
  const { sources, base, context, run, revision, decisions } = lineage;
  const row = (step: string, id: string, words: string) => [step, paint.accent(shortId(id)), words];
  return table([
    ...sources.map(({ id, headline, type }) => row("source", id, headline || type)),
    row("base", base.id, `version ${base.number} of ${base.title}`),
    ...context.map(({ id, headline, type }) => row("context", id, headline || type)),
    ...(run
      ? [row("runner", run.runner.revision, run.runner.name), row("run", run.runId, run.status)]
      : []),
    row("revision", revision.id, revision.title),
    ...decisions.flatMap(({ id, value, actor, amended, replaced, versions }) => [
      row(
        "decision",
        id,
        `${statusWords(value)}${amended ? " with edits" : ""} by ${actor}${replaced ? ", replaced" : ""}`,
      ),
      ...versions.map((version) => row("result", version.id, `version ${version.number}`)),
    ]),
  ]);
}

export function jsonLine(value: unknown): string {
  return `${asJson(value).replace(/\n */g, "")}\n`;
}

export function competing(heads: string[]): string | false {
  const ids = heads.map(shortId).join(" and ");
  const way = "Merge them with `doc merge <doc>`, or keep one with `doc restore <version>`.";
  return heads.length > 1 && `${paint.warning(`Versions ${ids} compete.`)} ${way}`;
}
