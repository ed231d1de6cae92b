import { readFile } from "node:fs/promises";
import { isAbsolute, resolve } from "node:path";
import * as z from "zod";
import { fail, hasCode, messageOf, unless } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { replaceFile } from "../../base/paths.ts";
import { isFinished, type Review } from "../../review/settle.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { hasLostFolders } from "../../store/workspace/local-paths.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call, Workspace } from "../../store/workspace/workspace.ts";
import { type Document, findDocument, lastHolding, versionsOf } from "./load.ts";
import { fileSubject, observeFile, originalOf } from "./observe.ts";
import { proposalHolding } from "./propose.ts";
import { identify, pathInput, workingCopyOf } from "./working-copy.ts";

const exportInput = z.object({
  document: idInput.describe("A document, for its head, or one version"),
  path: pathInput.optional().describe("By default, the file that it was imported from"),
  force: z.boolean().default(false).describe("Overwrite text that no version holds"),
});
const exported = z.object({ documentId: z.string(), versionId: z.string(), path: z.string() });

const fileState = z
  .enum(["current", "behind", "proposed", "changed", "missing"])
  .describe("It holds the head; older or declined text; a waiting proposal; new text; or is gone");

export const exportFile = defineOperation({
  name: "doc.export",
  summary: "Write a document's exact bytes to a file",
  access: "write",
  local: true,
  input: exportInput,
  output: exported,
  run: writeVersion,
});

export const showFile = defineOperation({
  name: "doc.file",
  summary: "Say how the file that a document was imported from stands to its head",
  access: "read",
  usesFiles: true,
  input: exportInput.pick({ document: true }),
  output: z.object({
    path: z.string().nullable(),
    state: fileState.nullable().describe("Null where no file of this project is its original"),
    proposalId: z.string().nullable(),
  }),
  async run({ workspace }, input) {
    const { document } = findDocument(workspace, input.document);
    const file = await original(workspace, document.id);
    const { state = null, waiting } = file
      ? await compareFile(workspace, document, file.target)
      : {};
    return { path: file?.path ?? null, state, proposalId: waiting?.id ?? null };
  },
});

export const updateFile = defineOperation({
  name: "doc.write",
  summary: "Write a document to the file that it was imported from, unless that has new text",
  access: "person",
  usesFiles: true,
  input: exportInput.pick({ document: true }),
  output: exported,
  run: (call, { document }) => writeVersion(call, { document, force: false }),
});

async function writeVersion({ workspace, cwd }: Call, input: z.output<typeof exportInput>) {
  const { document, version, namesVersion } = findDocument(workspace, input.document);
  if (document.heads.length > 1 && !namesVersion) {
    const heads = document.heads.map(({ id }) => shortId(id)).join(" and ");
    fail(
      "COMPETING_HEADS",
      `Versions ${heads} compete, so the document's id does not say which to write.`,
      `Export one by its own id, or first \`countersign doc merge ${shortId(document.id)}\`.`,
    );
  }
  const target =
    (input.path ? resolve(cwd, input.path) : (await original(workspace, document.id))?.target) ??
    fail(
      "INVALID_INPUT",
      `${shortId(document.id)} was not imported from a file of this project.`,
      `Name the file: countersign doc export ${shortId(document.id)} <path>`,
    );
  const bytes = await workspace.ledger.bytes(version.payload.content.body);
  try {
    if (!input.force)
      refuseOverwrite(input.path ?? target, await compareFile(workspace, document, target));
    await replaceFile(target, bytes);
  } catch (error) {
    if (hasCode(error, "WOULD_OVERWRITE")) throw error;
    fail("INVALID_INPUT", `${target} cannot be written: ${messageOf(error)}`, "Name another file.");
  }
  const file = await identify(workspace, target);
  if (workingCopyOf(fileSubject(file)) === document.id) {
    await observeFile(workspace, { ...file, bytes, modifiedAt: new Date() });
  }
  return { documentId: document.id, versionId: version.id, path: file.path };
}

type Compared = { state: z.output<typeof fileState>; waiting?: Review };

async function compareFile(
  workspace: Workspace,
  { id, heads }: Document,
  path: string,
): Promise<Compared> {
  const { ledger, db } = workspace;
  const bytes = await unless(["ENOENT"], readFile(path));
  if (!bytes) return { state: "missing" };
  if (await lastHolding(ledger, heads, bytes)) return { state: "current" };
  const versions = versionsOf(db, id);
  if (bytes.length === 0 || (await lastHolding(ledger, versions, bytes)))
    return { state: "behind" };
  const review = (await proposalHolding(workspace, id, bytes))?.review;
  if (!review) return { state: "changed" };
  return isFinished(review.status) ? { state: "behind" } : { state: "proposed", waiting: review };
}

function refuseOverwrite(path: string, { state, waiting }: Compared): void {
  if (waiting) {
    fail(
      "WOULD_OVERWRITE",
      `${path} holds the text of proposal ${shortId(waiting.id)}, which is not settled.`,
      "It was left alone. Accept or reject that first, or pass --force.",
    );
  }
  if (state !== "changed") return;
  fail(
    "WOULD_OVERWRITE",
    `${path} holds text that no version of this document has.`,
    "It was left alone. To keep that text, record it with `countersign doc import`. To lose it, pass --force.",
  );
}

/** A path out of the ledger may have come from elsewhere, so it must stay inside the project. */
async function original(workspace: Workspace, documentId: string) {
  const path = await originalOf(workspace, documentId);
  if (!path || hasLostFolders(path)) return undefined;
  const target = resolve(workspace.place.root, path);
  const file = await identify(workspace, target);
  return isAbsolute(file.path) || /(^|\/)\.git\//i.test(file.path) ? undefined : { path, target };
}
