import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { unlessAbsent } from "../../base/errors.ts";
import { formatBytes, limits } from "../../base/limits.ts";
import { decodeText, isText } from "../../base/text.ts";
import { withheldAmong } from "../../trust/secrets/withheld.ts";
import type { Connection, ListedDocument } from "../module.ts";

export const IGNORE_FILES = [".gitignore", ".ignore", ".countersignignore"];
const DOCUMENT = /\.(md|markdown|mdx|txt|text)$/i;

/** The rules of one folder, whose path ends in a slash unless it is the top. */
interface Rules {
  folder: string;
  ignore: Ignore;
}

/** Editors keep their locks and unfinished saves under such names, too. */
export function isPassedOver(name: string): boolean {
  return /^(\.|~\$)/.test(name) || name === "node_modules";
}

/** Git is asked too: it knows the filters, and the ignore rules from outside the folder. */
export async function listDocuments(connection: Connection): Promise<ListedDocument[]> {
  const folder = await realpath(connection.place);
  const found = new Map<string, ListedDocument>();
  for await (const document of walk(connection)) found.set(join(folder, document.path), document);
  const withheld = await withheldAmong([...found.keys()]);
  const [first, ...others] = withheld;
  if (first) {
    const more = others.length > 0 ? ` So were ${others.length} more.` : "";
    connection.report(`${found.get(first[0])?.path} was passed over: ${first[1]}.${more}`);
  }
  return [...found].flatMap(([file, document]) => (withheld.has(file) ? [] : document));
}

/** Links are not followed, so nothing outside the folder is read. */
async function* walk(
  connection: Connection,
  folder = "",
  above: Rules[] = [],
): AsyncGenerator<ListedDocument> {
  const here = join(connection.place, folder);
  const listing = readdir(here, { withFileTypes: true });
  const entries = (await (folder ? unlessAbsent(listing) : listing)) ?? [];
  const own = ignore();
  for (const name of IGNORE_FILES) {
    if (!entries.some((entry) => entry.name === name && entry.isFile())) continue;
    const text = decodeText(await unlessAbsent(readFile(join(here, name))));
    own.add(text.split(/[\r\n]+/));
  }
  const rules = [...above, { folder, ignore: own }];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = folder + entry.name + (entry.isDirectory() ? "/" : "");
    if (isPassedOver(entry.name) || isIgnored(path, rules)) continue;
    if (entry.isDirectory()) yield* walk(connection, path, rules);
    else if (entry.isFile() && DOCUMENT.test(path)) {
      // Any other fault fails the pull: what cannot be read must not be taken for deleted.
      yield { path, read: () => unlessAbsent(readText(connection, path)) };
    }
  }
}

/** As in git, the nearest folder that has a say decides. */
function isIgnored(path: string, rules: Rules[]): boolean {
  const verdicts = rules.map(({ folder, ignore }) => ignore.test(path.slice(folder.length)));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

async function readText({ place, report }: Connection, path: string) {
  const skip = (cause: string): undefined => {
    report(`${path} was passed over: ${cause}.`);
  };
  const { size, mtime } = await stat(join(place, path));
  if (size > limits.documentBytes) return skip(`it is over ${formatBytes(limits.documentBytes)}`);
  const bytes = await readFile(join(place, path));
  if (!isText(bytes)) return skip("it is not UTF-8 text");
  return { bytes, modifiedAt: mtime };
}
