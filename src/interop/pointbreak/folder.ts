import { lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { fail, messageOf } from "../../base/errors.ts";
import { folderFiles } from "../../base/folder-files.ts";
import { requireJson } from "../../base/json.ts";
import { limits } from "../../base/limits.ts";
import { decodeText } from "../../base/text.ts";

export const RECORD_FILE = /^events\/[0-9a-f]{64}\.json$/;
export const PACK_EVENTS = "events.json";

/** Where a repository keeps its store, under today's name and the former; then the folder itself. */
const PLACES = [
  [".git", "pointbreak"],
  [".pointbreak", "data"],
  [".git", "shore"],
  [".shore", "data"],
  [],
];
const NAMED_FAULTS = 5;

const statOf = (...path: string[]) => lstatSync(join(...path), { throwIfNoEntry: false });

/** The store or pack that a folder is, or holds as a repository. No link below it is followed. */
export function findStore(folder: string): string | undefined {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory() || statOf(folder, "bundle.json"))
    return undefined;
  return PLACES.filter((steps) =>
    steps.every((_, index) => statOf(folder, ...steps.slice(0, index + 1))?.isDirectory()),
  )
    .map((steps) => join(folder, ...steps))
    .find(isStore);
}

function isStore(root: string): boolean {
  if (statOf(root, PACK_EVENTS)) return true;
  if (!statOf(root, "events")) return false;
  if (statOf(root, "state.json") ?? statOf(root, "artifacts")) return true;
  return folderFiles(root)
    .list("events")
    .some((path) => RECORD_FILE.test(path));
}

export type Folder = ReturnType<typeof openFolder>;

/** Reads JSON files, and gathers what is wrong with them so that one refusal can name it all. */
export function openFolder(root: string) {
  const files = folderFiles(root);
  const faults: string[] = [];

  function fault(where: string, what: string): undefined {
    faults.push(`${where} ${what}`);
  }

  async function text(path: string): Promise<string | undefined> {
    for await (const { bytes } of files.read([path], limits.capturedFileBytes)) {
      return decodeText(bytes);
    }
    return undefined;
  }

  return {
    root,
    fault,
    text,
    list: (folder: string) => files.list(folder).sort(),
    has: async (path: string) => (await files.lacks([path])).length === 0,

    /** Nothing, with a fault noted, unless it is there and can be hashed. */
    async json(path: string): Promise<unknown> {
      const found = await text(path);
      if (found === undefined) return fault(path, "is missing");
      try {
        const value: unknown = JSON.parse(found);
        requireJson(value);
        return value;
      } catch (error) {
        // A syntax error quotes the file, which may hold a secret.
        if (error instanceof SyntaxError) return fault(path, "is not JSON");
        return fault(path, `is refused: ${messageOf(error)}`);
      }
    },

    parse<Shape>(where: string, schema: z.ZodType<Shape>, value: unknown): Shape | undefined {
      if (value === undefined) return undefined;
      const { data, error } = schema.safeParse(value);
      const [issue] = error?.issues ?? [];
      if (!issue) return data;
      const cause = [issue.path.join("."), issue.message].filter(Boolean).join(": ");
      return fault(where, `is malformed (${cause})`);
    },

    requireValid(): void {
      if (faults.length === 0) return;
      const more = faults.length > NAMED_FAULTS ? `; and ${faults.length - NAMED_FAULTS} more` : "";
      fail(
        "INVALID_INPUT",
        `The Pointbreak store at ${root} is damaged or was altered: ${faults.slice(0, NAMED_FAULTS).join("; ")}${more}.`,
        "Nothing was imported. Restore those files from another copy, or import a copy without those events.",
      );
    },
  };
}
