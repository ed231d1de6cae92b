import { type Command } from "@commander-js/extra-typings";
import { acceptWithEdits } from "../../../kinds/documents/accept.ts";
import { diffVersions } from "../../../kinds/documents/compare.ts";
import { exportFile } from "../../../kinds/documents/export.ts";
import { importFile } from "../../../kinds/documents/import.ts";
import { exportJudgments } from "../../../kinds/documents/judgments.ts";
import { lineage } from "../../../kinds/documents/lineage.ts";
import { listDocuments } from "../../../kinds/documents/list.ts";
import { proposeDocument } from "../../../kinds/documents/propose.ts";
import { showDocument } from "../../../kinds/documents/read.ts";
import { previewMerge, refreshProposal } from "../../../kinds/documents/refresh.ts";
import { runOnDocument } from "../../../kinds/documents/run.ts";
import { createDocument, restoreVersion, saveDocument } from "../../../kinds/documents/save.ts";
import { command, type Declare, wholeNumber } from "../command.ts";
import * as render from "../render/document.ts";
import type { Session } from "../session.ts";
import { plural } from "../terminal.ts";
import { hunkNumbers, idOf, importFirst, readBody, warnOfHeads } from "./doc/arguments.ts";
import { printMerge, requireSameSides } from "./doc/merge.ts";

const FILE = ["--file <path>", "the whole body, in Markdown; - reads standard input"] as const;

export default ((program, session) => {
  const doc = command(program, "doc", "Write documents, and review edits to them", "doc list");
  declareWriting(doc, session);
  declareReading(doc, session);
  declareReviewing(doc, session);

  const judgments = command(program, "judgments", "Take decisions out as data", "judgments export");
  command(judgments, "export", exportJudgments.summary, "judgments export > judgments.jsonl")
    .option("--bodies", "include all text: reasons, comments, documents and what runs were given")
    .option("--kind <kind>", "only code, document or state")
    .action(async (flags) => {
      const result = await session.run(exportJudgments, flags);
      if (session.flags.json) return session.print(result, () => []);
      for (const judgment of result.judgments) process.stdout.write(render.jsonLine(judgment));
      session.note(`Exported ${plural(result.judgments.length, "judgment")}, as JSON Lines.`);
      session.note(`Included: ${result.includes.join("; ")}.`);
      for (const left of result.leavesOut) session.note(`Left out, without --bodies: ${left}.`);
    });
}) satisfies Declare;

function declareWriting(doc: Command, session: Session): void {
  command(doc, "new", createDocument.summary, 'doc new --title "Launch plan" --file plan.md')
    .requiredOption("--title <title>", "its title")
    .option(...FILE)
    .option("--from <event>", "the event that it starts from")
    .action(async ({ file, ...flags }) => {
      const input = { ...flags, body: await readBody(session, file) };
      session.print(await session.run(createDocument, input), render.saved);
    });

  command(doc, "import <path>", importFile.summary, "doc import docs/plan.md")
    .option("--title <title>", "by default, from its front matter, heading or name")
    .action(async (path, { title }) => {
      session.print(await session.run(importFile, { path, title }), render.imported);
    });

  command(doc, "save <doc>", saveDocument.summary, "doc save 7c1e --base 91d0 --file plan.md")
    .requiredOption("--base <version>", "the version that you edited")
    .option(...FILE)
    .option("--title <title>", "a new title")
    .option("--joins <version...>", "competing heads that this text also replaces")
    .action(async (document, { file, ...flags }, declared) => {
      if (!file && !flags.title && !flags.joins) declared.error("Give --file, --title or both.");
      const input = {
        ...flags,
        document: await idOf(session, document),
        body: await readBody(session, file),
      };
      session.print(await session.run(saveDocument, input), render.saved);
    });

  const merges = "Merge two competing heads, or an overtaken proposal with the head";
  command(doc, "merge <id>", merges, "doc merge 7c1e")
    .option("--print", "store nothing, and print the text with its collisions marked")
    .option("--file <path>", "that text, with the collisions settled; - reads standard input")
    .option("--of <id...>", "the two that it was printed from")
    .option("--title <title>", "the title, where two collide")
    .action(async (id, { print, file, of, title }) => {
      const merge = await session.run(previewMerge, { id: await idOf(session, id) });
      if (print) return printMerge(session, merge);
      if (file) requireSameSides(merge, of);
      const { documentId: document, base, joins, proposalId } = merge;
      const text = { base, title, body: await readBody(session, file) };
      if (proposalId) {
        const refreshed = await session.run(refreshProposal, { ...text, proposal: joins });
        return session.print(refreshed, render.proposed);
      }
      const input = { ...text, document, joins: [joins] };
      session.print(await session.run(saveDocument, input), render.saved);
    });

  command(doc, "restore <version>", restoreVersion.summary, "doc restore 91d0").action(
    async (version) => session.print(await session.run(restoreVersion, { version }), render.saved),
  );

  command(doc, "export <doc> [path]", exportFile.summary, "doc export 7c1e plan.md")
    .option("--force", "overwrite text that no version holds")
    .action(async (document, path, { force }) => {
      if (path === "-") return printRaw(session, document);
      session.print(
        await session.run(exportFile, { document: await idOf(session, document), path, force }),
        render.exported,
      );
    });
}

function declareReading(doc: Command, session: Session): void {
  command(doc, "list [words...]", listDocuments.summary, "doc list launch")
    .option("--limit <n>", "how many", wholeNumber)
    .option("--before <n>", "the next page", wholeNumber)
    .action(async (words, flags) => {
      const input = { ...flags, text: words.join(" ") };
      session.print(await session.run(listDocuments, input), render.listed);
    });

  command(doc, "show <doc>", showDocument.summary, "doc show 7c1e --raw > plan.md")
    .option("--raw", "only the body, byte for byte")
    .addHelpText("after", "\nThe id of a version shows that version.")
    .action(async (document, { raw }) => {
      if (raw) return printRaw(session, document);
      session.print(
        await session.run(showDocument, { document: await idOf(session, document) }),
        render.shown,
      );
    });

  command(doc, "history <doc>", "List a document's versions", "doc history 7c1e").action(
    async (document) => {
      const { documentId, heads, versions } = await session.run(showDocument, {
        document: await idOf(session, document),
      });
      session.print({ documentId, heads, versions }, render.history);
    },
  );

  command(doc, "diff <before> [after]", diffVersions.summary, "doc diff 91d0 4be2")
    .addHelpText("after", "\nOne version is compared with the head; a document, with its last.")
    .action(async (before, after) => {
      const result = await session.run(diffVersions, {
        before: await idOf(session, before),
        after,
      });
      session.printExact(result.patch, result, render.patch);
    });

  command(doc, "lineage <proposal>", lineage.summary, "doc lineage 3f9a").action(async (revision) =>
    session.print(await session.run(lineage, { revision }), render.traced),
  );
}

function declareReviewing(doc: Command, session: Session): void {
  const example = 'doc propose 7c1e --base 91d0 --file plan.md -m "Move the date"';
  command(doc, "propose <doc>", proposeDocument.summary, example)
    .requiredOption("--base <version>", "the version that you edited")
    .option(...FILE)
    .option("--title <title>", "a new title for the document")
    .option("-m, --message <summary>", "one line for the inbox; further lines describe it")
    .option("--evidence <id...>", "events that the edit rests on")
    .option("--revises <proposal>", "make the next revision of this proposal")
    .option("--new", "start a proposal even where one was sent back to you")
    .action(async (document, { file, message, ...flags }, declared) => {
      if (!file && !flags.title) declared.error("Give --file, --title or both.");
      const [summary, ...rest] = (await session.text(message))?.trim().split(/\r?\n/) ?? [];
      const description = rest.join("\n").trim() || undefined;
      const body = await readBody(session, file);
      const input = {
        ...flags,
        document: await idOf(session, document),
        body,
        summary,
        description,
      };
      session.print(await session.run(proposeDocument, input), render.proposed);
    });

  command(
    doc,
    "run <doc>",
    runOnDocument.summary,
    'doc run plan.md -m "Tighten it" --runner claude',
  )
    .option("-m, --message <instruction>", "what to change; - reads standard input")
    .option("--runner <name>", "one from `runner list`; by default, the fixture")
    .option("--context <id...>", "events and document versions to give it")
    .option("--revises <proposal>", "try this proposal again, on the head and with its feedback")
    .option("--new", "start a proposal even where one was sent back")
    .addHelpText("after", "\nGiven the path of a file, it imports that first.")
    .action(async (given, { message, ...flags }) => {
      const document = await importFirst(session, given);
      const input = { ...flags, document, instruction: await session.text(message) };
      session.untilStopped();
      session.print(await session.run(runOnDocument, input), render.ran);
    });

  command(doc, "accept <revision>", acceptWithEdits.summary, "doc accept 91d0 --hunks 1,3-4")
    .option("--hunks <numbers>", "only these, as `diff` numbers them", hunkNumbers)
    .option(...FILE)
    .option("--title <title>", "your own title")
    .option("-m, --message <text>", "the reason")
    .option("--follow-up", "accept, with more work to follow")
    .option("--track <name>", "the lane of review, such as docs")
    .option("--replaces <id...>", "earlier decisions or competing revisions that this settles")
    .action(async (revision, { file, followUp, message, ...flags }) => {
      const result = await session.run(acceptWithEdits, {
        ...flags,
        revision,
        value: followUp ? "accepted_with_follow_up" : "accepted",
        message: (await session.text(message)) || undefined,
        body: await readBody(session, file),
      });
      session.print(result, render.accepted);
    });
}

/** Exact bytes into a file or pipe. A terminal still gets no escape sequences. */
async function printRaw(session: Session, document: string): Promise<void> {
  const shown = await session.run(showDocument, {
    document: await idOf(session, document),
    exact: true,
  });
  session.printExact(shown.body, shown, ({ body }) => [body]);
  warnOfHeads(session, shown.heads);
}
