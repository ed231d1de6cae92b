import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fail, hasCode, messageOf } from "../../base/errors.ts";
import { bomOf, decodeExactly, withoutBom } from "../../base/text.ts";
import { type ClientName, clientNames, partsOf } from "./clients.ts";
import type { Part } from "./part.ts";
import { originalOf } from "./receipt.ts";

/** One file's change. `undefined` stands for no file. */
export interface FileEdit {
  path: string;
  purposes: Part["purpose"][];
  before: string | undefined;
  after: string | undefined;
  /** The file as it would be without Countersign. */
  original: string | undefined;
}

interface Choice {
  clients: readonly ClientName[];
  launcher: string[];
  hooks: boolean;
}

/** Reads every file before any is written, so one that cannot be parsed stops the whole. */
export function planSetup(root: string, { clients, launcher, hooks }: Choice): Promise<FileEdit[]> {
  const parts = clients.flatMap((name) => Object.values(partsOf(name, launcher)));
  const wanted = (part: Part) => hooks || part.purpose !== "hook";
  return plan(root, parts, ({ before }, own) =>
    own.filter(wanted).reduce((text, part) => withBom(text ?? "", part.add), before),
  );
}

export async function planRemoval(root: string, clients: readonly ClientName[]) {
  const staying = await Promise.all(
    clientNames
      .filter((name) => !clients.includes(name))
      .map(async (name) => {
        const { server, skill } = partsOf(name, []);
        const text = await readFile(join(root, server.path), "utf8").catch(() => "");
        return text.includes("countersign") ? [skill.path] : [];
      }),
  );
  const parts = clients.flatMap((name) => Object.values(partsOf(name, [])));
  const unshared = parts.filter(({ path }) => !staying.flat().includes(path));
  return plan(root, unshared, ({ original }) => original);
}

async function plan(
  root: string,
  parts: Part[],
  edit: (file: Pick<FileEdit, "before" | "original">, own: Part[]) => string | undefined,
): Promise<FileEdit[]> {
  const edits: FileEdit[] = [];
  for (const path of new Set(parts.map((part) => part.path))) {
    const own = parts.filter((part) => part.path === path);
    const file = join(root, path);
    try {
      const before = await readText(file);
      const stripped = own.reduce((text, part) => text && withBom(text, part.remove), before);
      const original = await originalOf(file, before, stripped);
      const after = edit({ before, original }, own);
      const purposes = [...new Set(own.map(({ purpose }) => purpose))];
      if (after !== before) edits.push({ path, purposes, before, after, original });
    } catch (error) {
      fail(
        "INVALID_SETTINGS",
        `${path} cannot be edited: ${messageOf(error).replace(/\.$/, "")}.`,
        "No file was changed. Mend that one, or name only your other clients.",
      );
    }
  }
  return edits;
}

async function readText(file: string): Promise<string | undefined> {
  try {
    return decodeExactly(await readFile(file));
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

function withBom(text: string, edit: (text: string) => string | undefined): string | undefined {
  const edited = edit(withoutBom(text));
  return edited && bomOf(text) + edited;
}
