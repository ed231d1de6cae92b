import { shortId } from "../../base/ids.ts";
import { asJson, next, paint, plural, table } from "../../base/terminal.ts";
import { decisionWords, statusWords } from "../../review/commands/words.ts";
import {
  command,
  group,
  optional,
  type Session,
  wrongUsage,
} from "../../store/workspace/command.ts";
import { invoke } from "../../store/workspace/operation.ts";
import { acceptWithEdits } from "./accept.ts";
import { file, ID, idOf, readBody, renderProposed, warnOfHeads } from "./commands.ts";
import { importFile } from "./import.ts";
import { exportJudgments, lineage } from "./judgments.ts";
import { proposeDocument } from "./propose.ts";
import { runOnDocument } from "./run.ts";

const NO_MODEL =
  "The fixture runner uses no model. Name another with --runner; `runner add` sets one up.";

export default [
  command("doc lineage <revision>", lineage, {
    example: "3f9a",
    print: ({ sources, base, context, run, revision, decisions }) =>
      table([
        ...sources.map(({ id, headline, type }) => row("source", id, headline || type)),
        row("base", base.id, `version ${base.number} of ${base.title}`),
        ...context.map(({ id, headline, type }) => row("context", id, headline || type)),
        ...(run ? [row("runner", run.runner.revision, run.runner.name)] : []),
        ...(run ? [row("run", run.runId, run.status)] : []),
        row("revision", revision.id, revision.title),
        ...decisions.flatMap(({ id, value, actor, amended, replaced, versions }) => {
          const verdict = `${statusWords(value)}${amended ? " with edits" : ""} by ${actor}`;
          return [
            row("decision", id, replaced ? `${verdict}, replaced` : verdict),
            ...versions.map((version) => row("result", version.id, `version ${version.number}`)),
          ];
        }),
      ]),
  }),

  command("doc propose <document>", proposeDocument, {
    example: '7c1e --base 91d0 --file plan.md -m "Move the date"',
    omit: ["body", "summary", "description"],
    add: { file, message: optional.string("One line for the inbox; further lines describe it") },
    async run(session, { file, message, ...input }) {
      if (!file && !input.title) wrongUsage("Give --file, --title or both.");
      const [summary, ...rest] = message?.trim().split(/\r?\n/) ?? [];
      const description = rest.join("\n").trim() || undefined;
      const body = await readBody(session, file);
      const document = await idOf(session, input.document);
      return session.run(proposeDocument, { ...input, document, body, summary, description });
    },
    print: renderProposed,
  }),

  command("doc run <document>", runOnDocument, {
    example: 'plan.md -m "Tighten it" --runner claude',
    notes: "Given the path of a file, it imports that first.",
    flags: { instruction: "-m, --message <instruction>" },
    omit: ["wait"],
    stoppable: true,
    run: async (session, { document, ...input }) =>
      session.run(runOnDocument, { ...input, document: await importFirst(session, document) }),
    print({ runId, runner, fixture, proposalId, revisionId, unchanged }) {
      const [proposal, revision] = [shortId(proposalId ?? ""), shortId(revisionId ?? "")];
      if (unchanged) {
        return [
          `Run ${shortId(runId)} by ${runner} returned the same edit as revision ${revision}, so there is nothing new to review.`,
          next(`doc run <doc> --revises ${proposal} -m "…"`),
        ];
      }
      const ways = `\`doc accept ${revision}\` takes it, or with --hunks 1,3 part of it; \`request-changes ${revision} -m "…"\` sends it back`;
      return [
        `Run ${shortId(runId)} by ${runner} proposed ${paint.accent(proposal)} (revision ${revision}).`,
        fixture && paint.faint(NO_MODEL),
        paint.faint(`Once you have read it, ${ways}.`),
        next(`diff ${revision}`),
      ];
    },
  }),

  command("doc accept <revision>", acceptWithEdits, {
    example: "91d0 --hunks 1,3-4",
    omit: ["value", "body", "overturn", "readAll"],
    add: {
      hunks: optional.string("Only these, as `diff` numbers them"),
      file,
      followUp: optional.boolean("Accept, with more work to follow"),
    },
    run: async (session, { file, followUp, hunks, message, ...input }) =>
      session.run(acceptWithEdits, {
        ...input,
        value: followUp ? "accepted_with_follow_up" : "accepted",
        message: message || undefined,
        hunks: hunkNumbers(hunks),
        body: await readBody(session, file),
      }),
    print({ status, versionIds, path, ...made }) {
      const [version] = versionIds.map(shortId);
      const step = version && `doc ${path ? "export" : "show"} ${version}`;
      return [
        decisionWords(made, status),
        version && `It appended version ${version}.`,
        version && path && `${path} stays as it is until you export.`,
        next(step ?? `show ${shortId(made.revisionId)}`),
      ];
    },
  }),

  group("judgments", "Take decisions out as data"),

  command("judgments export", exportJudgments, {
    example: "> judgments.jsonl",
    async run(session, input) {
      const result = await session.run(exportJudgments, input);
      if (session.flags.json) return result;
      const lines = result.judgments.map((it) => `${asJson(it).replace(/\n */g, "")}\n`).join("");
      await session.printExact(lines, result, () => [lines.trimEnd()]);
      session.note(`Exported ${plural(result.judgments.length, "judgment")}, as JSON Lines.`);
      session.note(`Included: ${result.includes.join("; ")}.`);
      for (const left of result.leavesOut) session.note(`Left out, without --bodies: ${left}.`);
    },
  }),
];

const row = (step: string, id: string, words: string) => [step, paint.accent(shortId(id)), words];

/** A run works on the file as it is now. `--key` is the run's, and an import needs none. */
async function importFirst(session: Session, path: string): Promise<string> {
  if (ID.test(path)) return path;
  const caller = { ...(await session.caller()), requestId: undefined };
  const imported = await invoke(importFile, caller, { path });
  if (imported.proposalId) {
    const id = shortId(imported.proposalId);
    session.note(`${path} has changed; that is proposed as ${id}, and the run does not see it.`);
  } else if (!imported.unchanged) {
    session.note(`Recorded ${path} as version ${shortId(imported.versionId)}.`);
  }
  warnOfHeads(session, imported.heads);
  return imported.documentId;
}

function hunkNumbers(text: string | undefined): number[] | undefined {
  return text?.split(",").flatMap((part) => {
    const [, first, last = first] = /^\s*(\d{1,6})(?:-(\d{1,6}))?\s*$/.exec(part) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (length > 0) return Array.from({ length }, (_, index) => Number(first) + index);
    return wrongUsage("--hunks is invalid. It must be numbers or ranges, such as 1,3-4.");
  });
}
