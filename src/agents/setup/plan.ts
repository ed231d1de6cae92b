import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fail, messageOf, unless } from "../../base/errors.ts";
import { bomOf, decodeExactly, withoutBom } from "../../base/text.ts";
import { type ClientName, clientNames, clients as declarations } from "../clients/index.ts";
import type { Part } from "./part.ts";
import { partsOf, type Wiring } from "./parts.ts";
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

interface Choice extends Wiring {
  clients: readonly ClientName[];
  hooks: boolean;
}

/** Reads every file before any is written, so one that cannot be parsed stops the whole. */
export async function planSetup(root: string, choice: Choice): Promise<FileEdit[]> {
  const parts: Part[] = [];
  for (const name of choice.clients) {
    const earlier = await optionsOf(root, name);
    const { wait = earlier.wait, guard = earlier.guard } = choice;
    parts.push(...partsOf(name, { ...choice, wait, guard }));
  }
  const edit = (text: string | undefined, part: Part) =>
    choice.hooks || part.purpose !== "hook"
      ? withBom(text ?? "", part.add)
      : text && withBom(text, part.remove);
  return plan(root, parts, ({ before }, own) => own.reduce(edit, before));
}

/** A part that another client still uses stays. */
export async function planRemoval(root: string, clients: readonly ClientName[]) {
  const staying = (await clientsSetUp(root)).filter((name) => !clients.includes(name));
  const used = new Set(staying.flatMap(anyPartsOf).map(({ path }) => path));
  const unshared = clients.flatMap(anyPartsOf).filter(({ path }) => !used.has(path));
  return plan(root, unshared, ({ original }) => original);
}

/** The clients that have a part in a file of their own. */
export async function clientsSetUp(root: string): Promise<ClientName[]> {
  const found: ClientName[] = [];
  for (const name of clientNames) {
    const others = clientNames.filter((other) => other !== name).flatMap(anyPartsOf);
    const own = anyPartsOf(name).filter(({ path }) => others.every((part) => part.path !== path));
    const texts = await Promise.all(own.map(({ path }) => textAt(root, path)));
    if (texts.some((text) => text.includes("countersign"))) found.push(name);
  }
  return found;
}

/** What an earlier `setup` chose, as its hook's command shows. */
export async function optionsOf(root: string, name: ClientName) {
  const text = await textAt(root, declarations[name].hooks.path);
  const flags = new RegExp(` hook ${name}((?: --\\w+)*)[";]`).exec(text)?.[1];
  const has = (flag: string) => flags?.includes(flag) ?? false;
  return { hooks: flags !== undefined, wait: has("--wait"), guard: has("--guard") };
}

const anyPartsOf = (name: ClientName) => partsOf(name, { launcher: [] });
const textAt = (root: string, path: string) => readFile(join(root, path), "utf8").catch(() => "");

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
  const bytes = await unless(["ENOENT"], readFile(file));
  const text = bytes && decodeExactly(bytes);
  if (bytes && text === undefined) throw new Error("it is not valid utf-8");
  return text;
}

function withBom(text: string, edit: (text: string) => string | undefined): string | undefined {
  const edited = edit(withoutBom(text));
  return edited && bomOf(text) + edited;
}
