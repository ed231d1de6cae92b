import { randomUUID } from "node:crypto";
import { chmod, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { isAbsolute, resolve } from "node:path";
import * as z from "zod";
import { fail, hasCode, messageOf } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { hasLostFolders } from "../../store/workspace/local-paths.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { findDocument, lastHolding, versionsOf } from "./load.ts";
import { fileSubject, observeFile, originalOf } from "./observe.ts";
import { identify, pathInput, unlessAbsent, workingCopyOf } from "./working-copy.ts";

export const exportFile = defineOperation({
  name: "doc.export",
  summary: "Write a document's exact bytes to a file",
  access: "write",
  local: true,
  input: z.object({
    document: idInput.describe("A document, for its head, or one version"),
    path: pathInput.optional().describe("By default, the file that it was imported from"),
    force: z.boolean().default(false).describe("Overwrite text that no version holds"),
  }),
  output: z.object({ documentId: z.string(), versionId: z.string(), path: z.string() }),
  async run({ workspace, cwd }, input) {
    const { ledger } = workspace;
    const { db, document, version, namesVersion } = await findDocument(workspace, input.document);
    if (document.heads.length > 1 && !namesVersion) {
      const heads = document.heads.map(({ id }) => shortId(id)).join(" and ");
      fail(
        "COMPETING_HEADS",
        `Versions ${heads} compete, so the document's id does not say which to write.`,
        "Export one by its own id, or keep one first with `countersign doc restore <version>`.",
      );
    }
    const target = input.path ? resolve(cwd, input.path) : await original(workspace, document.id);
    const bytes = await ledger.bytes(version.payload.content.body);
    try {
      const present = input.force ? undefined : await readFile(target).catch(unlessAbsent);
      if (present?.length && !(await lastHolding(ledger, versionsOf(db, document.id), present))) {
        fail(
          "WOULD_OVERWRITE",
          `${input.path ?? target} holds text that no version of this document has.`,
          "It was left alone. Record it first with `countersign doc import`, or pass --force.",
        );
      }
      await replaceFile(target, bytes);
    } catch (error) {
      if (hasCode(error, "WOULD_OVERWRITE")) throw error;
      fail(
        "INVALID_INPUT",
        `${target} cannot be written: ${messageOf(error)}`,
        "Name another file.",
      );
    }
    const file = await identify(workspace, target);
    if (workingCopyOf(fileSubject(file)) === document.id) {
      await observeFile(workspace, { ...file, bytes, modifiedAt: new Date() });
    }
    return { documentId: document.id, versionId: version.id, path: file.path };
  },
});

/** A path out of the ledger may have come from elsewhere, so it must stay inside the project. */
async function original(workspace: Workspace, documentId: string): Promise<string> {
  const path = await originalOf(workspace, documentId);
  const target = path && !hasLostFolders(path) && resolve(workspace.place.root, path);
  const file = target && (await identify(workspace, target));
  if (file && !isAbsolute(file.path) && !/(^|\/)\.git\//i.test(file.path)) return target;
  return fail(
    "INVALID_INPUT",
    `${shortId(documentId)} was not imported from a file of this project.`,
    `Name the file: countersign doc export ${shortId(documentId)} <path>`,
  );
}

/** A crash leaves the old file or the new one, and a link keeps pointing where it did. */
async function replaceFile(path: string, bytes: Uint8Array): Promise<void> {
  const existing = await stat(path).catch(unlessAbsent);
  if (existing && !existing.isFile()) throw new Error("it is not a regular file");
  const target = existing ? await realpath(path) : path;
  const temporary = `${target}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    await writeFile(temporary, bytes, { flush: true });
    if (existing) await chmod(temporary, existing.mode);
    await rename(temporary, target);
  } finally {
    await rm(temporary, { force: true });
  }
}
