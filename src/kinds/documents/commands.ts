import { stripVTControlCharacters } from "node:util";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import {
  age,
  indent,
  type Lines,
  next,
  nextPage,
  paint,
  plural,
  section,
  table,
} from "../../base/terminal.ts";
import { renderRelated } from "../../review/commands/print.ts";
import { paintPatch, statusWords } from "../../review/commands/words.ts";
import type { Proposed } from "../../review/schema.ts";
import { isFinished } from "../../review/settle.ts";
import {
  command,
  customCommand,
  group,
  optional,
  type Session,
  wrongUsage,
} from "../../store/workspace/command.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import { diffVersions } from "./compare.ts";
import { exportFile } from "./export.ts";
import { importFile } from "./import.ts";
import { listDocuments, showDocument } from "./read.ts";
import { previewMerge, refreshProposal } from "./refresh.ts";
import { createDocument, restoreVersion, saveDocument } from "./save.ts";
import { documentAt, readTextFile, readTextStream } from "./working-copy.ts";

type Saved = ResultOf<typeof saveDocument>;

export const ID = /^\s*[0-9a-f]+\s*$/i;

export const file = optional.string("The whole body, in Markdown; - reads standard input");

export default [
  group("doc", "Write documents, and review edits to them"),

  command("doc list [text...]", listDocuments, {
    example: "launch",
    print({ documents, next: before }) {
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
    },
  }),

  command("doc new", createDocument, {
    example: '--title "Launch plan" --file plan.md',
    omit: ["body"],
    add: { file },
    run: async (session, { file, ...input }) =>
      session.run(createDocument, { ...input, body: await readBody(session, file) }),
    print: renderSaved,
  }),

  command("doc import <path>", importFile, {
    example: "docs/plan.md",
    print(result) {
      const { path, proposalId, status, heads, unchanged } = result;
      const note = `A working copy of ${path}. Only \`doc export\` writes to the file.`;
      if (!proposalId || !status)
        return renderSaved(result).toSpliced(2, 0, note, competing(heads));
      const id = shortId(proposalId);
      const proposed = `${path} has changed, so its text is proposed as ${paint.accent(id)}.`;
      if (!unchanged) return [proposed, next(`wait ${id}`)];
      return [
        `${path} holds the text of proposal ${paint.accent(id)} (${statusWords(status)}), so nothing was recorded.`,
        next(isFinished(status) ? `doc export ${shortId(result.documentId)}` : `show ${id}`),
      ];
    },
  }),

  command("doc save <document>", saveDocument, {
    example: "7c1e --base 91d0 --file plan.md",
    omit: ["body"],
    add: { file },
    async run(session, { file, ...input }) {
      if (!file && !input.title && !input.joins) wrongUsage("Give --file, --title or both.");
      const document = await idOf(session, input.document);
      return session.run(saveDocument, { ...input, document, body: await readBody(session, file) });
    },
    print: renderSaved,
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
      const { documentId: document, base, joins, proposalId } = merge;
      const again = `countersign doc merge ${shortId(proposalId ?? document)}`;
      if (print) {
        await session.printExact(merge.body, merge, ({ body }) => [body]);
        const flags = `--of ${shortId(base)} ${shortId(joins)} --file <file>${merge.titles.length > 1 ? " --title <title>" : ""}`;
        const marked = plural(merge.collisions, "collision");
        return session.note(`It marks ${marked}. Edit it, then: ${again} ${flags}`);
      }
      if (file) requireSameSides([base, joins], again, of);
      const text = { base, title, body: await readBody(session, file) };
      if (!proposalId) return session.run(saveDocument, { ...text, document, joins: [joins] });
      const refreshed = await session.run(refreshProposal, { ...text, proposal: joins });
      await session.print(refreshed, renderProposed);
    },
    print: renderSaved,
  }),

  command("doc restore <version>", restoreVersion, { example: "91d0", print: renderSaved }),

  command("doc export <document> [path]", exportFile, {
    example: "7c1e plan.md",
    also: [showDocument],
    async run(session, input) {
      const document = await idOf(session, input.document);
      if (input.path === "-") return printRaw(session, document);
      return session.run(exportFile, { ...input, document });
    },
    print: ({ path, versionId }) => [`Wrote version ${shortId(versionId)} to ${path}.`],
  }),

  command("doc show <document>", showDocument, {
    example: "7c1e --raw > plan.md",
    omit: ["exact"],
    add: { raw: optional.boolean("Only the body, byte for byte") },
    async run(session, given) {
      const document = await idOf(session, given.document);
      return given.raw ? printRaw(session, document) : session.run(showDocument, { document });
    },
    print({ documentId, versionId, title, body, versions, heads, sources, path, proposals }) {
      const [id, version] = [shortId(documentId), shortId(versionId)];
      const number = versions.findIndex((each) => each.id === versionId) + 1;
      const isHead = heads.includes(versionId);
      const rows = proposals.map(({ id, status, title, stale }) => [
        paint.accent(shortId(id)),
        statusWords(status) + (stale && status === "open" ? ", on a stale base" : ""),
        title,
      ]);
      const open = proposals.findLast(({ status, stale }) => status === "open" && !stale);
      const edit = body.trim() ? `run ${id} -m "…"` : `save ${id} --base ${version} --file <file>`;
      const onHead = open ? `diff ${shortId(open.revisionId)}` : `doc ${edit}`;
      return [
        `Document ${paint.accent(id)}: ${paint.strong(title)}`,
        `Version ${number} of ${versions.length} (${version})${isHead ? "" : ", not the head"}`,
        ...(path
          ? [`A working copy of ${path}`]
          : sources.map((event) => `From ${shortId(event.id)}: ${event.headline || event.type}`)),
        competing(heads),
        body.trim() ? `\n${indent(body)}` : null,
        ...section("Proposals", table(rows)),
        next(isHead ? onHead : `doc restore ${version}`),
      ];
    },
  }),

  customCommand("doc history <document>", "List a document's versions", {
    example: "7c1e",
    fields: { document: showDocument.input.shape.document },
    async run(session, given) {
      const document = await idOf(session, given.document);
      const { documentId, heads, versions } = await session.run(showDocument, { document });
      return { documentId, heads, versions };
    },
    print({ heads, versions }) {
      const rows = versions.map(({ id, number, head, origin, actor, occurredAt, title }) => [
        String(number),
        paint.accent(shortId(id)),
        head ? paint.strong("head") : "",
        origin,
        paint.faint(age(occurredAt)),
        actor,
        title,
      ]);
      const pair = versions.slice(-2).map(({ id }) => shortId(id));
      const step = `doc ${pair.length > 1 ? "diff" : "show"} ${pair.join(" ")}`;
      return [...table(rows.reverse()), competing(heads), next(step)];
    },
  }),

  command("doc diff <before> [after]", diffVersions, {
    example: "91d0 4be2",
    notes: "One version is compared with the head; a document, with its last.",
    async run(session, input) {
      const before = await idOf(session, input.before);
      const result = await session.run(diffVersions, { ...input, before });
      await session.printExact(result.patch, result, ({ patch }) =>
        patch ? paintPatch(patch) : ["They have the same title and body."],
      );
    },
  }),
];

/** Wherever a document is named, the path of its file will do. */
export async function idOf(session: Session, given: string): Promise<string> {
  if (ID.test(given)) return given;
  return documentAt((await session.caller()).workspace, session.cwd, given);
}

export async function readBody(session: Session, file: string | undefined) {
  if (file === undefined) return undefined;
  if (file === "-") return String(await readTextStream(process.stdin, "Standard input"));
  return String((await readTextFile(session.cwd, file)).bytes);
}

/** A text that was merged earlier lacks whatever has arrived since, and would drop it. */
function requireSameSides(sides: string[], command: string, of: string[] = []): void {
  const hint = `\`${command} --print\` gives the text to edit, and the command that stores it.`;
  if (of.length !== 2) fail("INVALID_INPUT", "--file needs the two ids of --of.", hint);
  if (sides.every((id) => of.some((given) => id.startsWith(given)))) return;
  fail("STALE_BASE", "Another version has arrived since that text was printed.", hint);
}

/** Exact bytes into a file or pipe. A terminal still gets no escape sequences. */
async function printRaw(session: Session, document: string): Promise<void> {
  const shown = await session.run(showDocument, { document, exact: true });
  await session.printExact(shown.body, shown, ({ body }) => [body]);
  warnOfHeads(session, shown.heads);
}

function renderSaved({ documentId, versionId, title, unchanged }: Saved): Lines {
  const [id, version] = [shortId(documentId), shortId(versionId)];
  return [
    `Document ${paint.accent(id)}: ${paint.strong(title)}`,
    unchanged ? `Version ${version} has this text already.` : `Recorded version ${version}.`,
    next(`doc show ${id}`),
  ];
}

export function renderProposed(result: Proposed): Lines {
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

function competing(heads: string[]): string | false {
  const ids = heads.map(shortId).join(" and ");
  const way = "Merge them with `doc merge <doc>`, or keep one with `doc restore <version>`.";
  return heads.length > 1 && `${paint.warning(`Versions ${ids} compete.`)} ${way}`;
}

export function warnOfHeads(session: Session, heads: string[]): void {
  const warning = competing(heads);
  if (warning) session.note(stripVTControlCharacters(warning));
}
