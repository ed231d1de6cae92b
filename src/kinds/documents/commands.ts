import { plural } from "../../base/terminal.ts";
import {
  command,
  customCommand,
  group,
  optional,
  type Session,
  wrongUsage,
} from "../../store/workspace/command.ts";
import { acceptWithEdits } from "./accept.ts";
import {
  hunkNumbers,
  idOf,
  importFirst,
  printMerge,
  readBody,
  requireSameSides,
  warnOfHeads,
} from "./command-input.ts";
import { diffVersions } from "./compare.ts";
import { exportFile } from "./export.ts";
import { importFile } from "./import.ts";
import { exportJudgments } from "./judgments.ts";
import { lineage } from "./lineage.ts";
import { listDocuments } from "./list.ts";
import * as render from "./print.ts";
import { proposeDocument } from "./propose.ts";
import { showDocument } from "./read.ts";
import { previewMerge, refreshProposal } from "./refresh.ts";
import { runOnDocument } from "./run.ts";
import { createDocument, restoreVersion, saveDocument } from "./save.ts";

const file = optional.string("The whole body, in Markdown; - reads standard input");

export default [
  group("doc", "Write documents, and review edits to them"),

  command("doc list [text...]", listDocuments, { example: "launch", print: render.listed }),

  command("doc new", createDocument, {
    example: '--title "Launch plan" --file plan.md',
    omit: ["body"],
    add: { file },
    run: async (session, { file, ...input }) =>
      session.run(createDocument, { ...input, body: await readBody(session, file) }),
    print: render.saved,
  }),

  command("doc import <path>", importFile, { example: "docs/plan.md", print: render.imported }),

  command("doc save <document>", saveDocument, {
    example: "7c1e --base 91d0 --file plan.md",
    omit: ["body"],
    add: { file },
    async run(session, { file, ...input }) {
      if (!file && !input.title && !input.joins) wrongUsage("Give --file, --title or both.");
      const document = await idOf(session, input.document);
      return session.run(saveDocument, { ...input, document, body: await readBody(session, file) });
    },
    print: render.saved,
  }),

  command("doc merge <id>", saveDocument, {
    summary: "Merge two competing heads, or an overtaken proposal with the head",
    example: "7c1e",
    also: [refreshProposal, previewMerge],
    omit: ["document", "base", "joins", "body"],
    add: {
      ...previewMerge.input.shape,
      print: optional.boolean("Store nothing, and print the text with its collisions marked"),
      file: optional.string("That text, with the collisions settled; - reads standard input"),
      of: optional.strings("The two that it was printed from"),
      title: optional.string("The title, where two collide"),
    },
    async run(session, { id, print, file, of, title }) {
      const merge = await session.run(previewMerge, { id: await idOf(session, id) });
      if (print) return printMerge(session, merge);
      if (file) requireSameSides(merge, of);
      const { documentId: document, base, joins, proposalId } = merge;
      const text = { base, title, body: await readBody(session, file) };
      if (!proposalId) return session.run(saveDocument, { ...text, document, joins: [joins] });
      await session.print(
        await session.run(refreshProposal, { ...text, proposal: joins }),
        render.proposed,
      );
    },
    print: render.saved,
  }),

  command("doc restore <version>", restoreVersion, { example: "91d0", print: render.saved }),

  command("doc export <document> [path]", exportFile, {
    example: "7c1e plan.md",
    also: [showDocument],
    async run(session, input) {
      const document = await idOf(session, input.document);
      return input.path === "-"
        ? printRaw(session, document)
        : session.run(exportFile, { ...input, document });
    },
    print: render.exported,
  }),

  command("doc show <document>", showDocument, {
    example: "7c1e --raw > plan.md",
    omit: ["exact"],
    add: { raw: optional.boolean("Only the body, byte for byte") },
    async run(session, given) {
      const document = await idOf(session, given.document);
      return given.raw ? printRaw(session, document) : session.run(showDocument, { document });
    },
    print: render.shown,
  }),

  customCommand("doc history <document>", "List a document's versions", {
    example: "7c1e",
    fields: { document: showDocument.input.shape.document },
    async run(session, given) {
      const document = await idOf(session, given.document);
      const { documentId, heads, versions } = await session.run(showDocument, { document });
      return { documentId, heads, versions };
    },
    print: (result) => render.history(result),
  }),

  command("doc diff <before> [after]", diffVersions, {
    example: "91d0 4be2",
    notes: "One version is compared with the head; a document, with its last.",
    async run(session, { before, after }) {
      const result = await session.run(diffVersions, {
        before: await idOf(session, before),
        after,
      });
      await session.printExact(result.patch, result, render.patch);
    },
  }),

  command("doc lineage <revision>", lineage, { example: "3f9a", print: render.traced }),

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
    print: render.proposed,
  }),

  command("doc run <document>", runOnDocument, {
    example: 'plan.md -m "Tighten it" --runner claude',
    notes: "Given the path of a file, it imports that first.",
    flags: { instruction: "-m, --message <instruction>" },
    omit: ["wait"],
    stoppable: true,
    run: async (session, input) =>
      session.run(runOnDocument, {
        ...input,
        document: await importFirst(session, input.document),
      }),
    print: render.ran,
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
    print: render.accepted,
  }),

  group("judgments", "Take decisions out as data"),

  command("judgments export", exportJudgments, {
    example: "> judgments.jsonl",
    async run(session, input) {
      const result = await session.run(exportJudgments, input);
      if (session.flags.json) return result;
      const lines = result.judgments.map(render.jsonLine).join("");
      await session.printExact(lines, result, () => [lines.trimEnd()]);
      session.note(`Exported ${plural(result.judgments.length, "judgment")}, as JSON Lines.`);
      session.note(`Included: ${result.includes.join("; ")}.`);
      for (const left of result.leavesOut) session.note(`Left out, without --bodies: ${left}.`);
    },
  }),
];

/** Exact bytes into a file or pipe. A terminal still gets no escape sequences. */
async function printRaw(session: Session, document: string): Promise<void> {
  const shown = await session.run(showDocument, { document, exact: true });
  await session.printExact(shown.body, shown, ({ body }) => [body]);
  warnOfHeads(session, shown.heads);
}
