import { once } from "node:events";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { fail, messageOf, unlessAbsent } from "../../base/errors.ts";
import { formatBytes, limits } from "../../base/limits.ts";
import { decodeText, isText } from "../../base/text.ts";
import { withheldAmong } from "../../trust/secrets/withheld.ts";
import { readOnlyDeclaration } from "../declaration.ts";
import type { Connection, ListedDocument, SourceModule } from "../module.ts";

export default {
  declaration: readOnlyDeclaration({
    connectorType: "files",
    description: "The Markdown and text files of a folder on this machine.",
    accessModes: ["local_sync"],
    options: {},
    preflight: "Lists the folder.",
    freshness: {
      watermarkBasis: "source_content",
      staleAfterSeconds: 24 * 60 * 60,
      refreshBeforeExternalAction: false,
    },
    reads: "Each version of each file that a pull finds.",
    correction: "Edit the file; Countersign never writes to the folder.",
    question: "What do the notes say, and what changed in them?",
    gapBehaviour: "The files may have been edited since.",
  }),

  async configure({ place = ".", options, cwd }) {
    return { place: await realpath(await requireFolder(resolve(cwd, place))), options };
  },

  async preflight(connection) {
    await requireFolder(connection.place);
    return `Markdown and text files: ${(await listDocuments(connection)).length}.`;
  },

  async *documents(connection) {
    await requireFolder(connection.place);
    yield* await listDocuments(connection);
  },

  async watch({ place, signal, report }, changed) {
    const { watch } = await import("chokidar");
    const watcher = watch(place, {
      ignoreInitial: true,
      followSymlinks: false,
      ignored: (path) =>
        path !== place && isSkipped(basename(path)) && !IGNORE_FILES.includes(basename(path)),
    });
    // "ready" covers what was saved between the first pull and the start of the watch.
    watcher.on("all", changed).on("ready", changed);
    watcher.on("error", (error) =>
      report(`changes may wait for the next pull: ${messageOf(error)}`),
    );
    if (!signal.aborted) await once(signal, "abort");
    await watcher.close();
  },
} satisfies SourceModule;

async function requireFolder(folder: string): Promise<string> {
  if ((await stat(folder).catch(() => undefined))?.isDirectory()) return folder;
  return fail(
    "NOT_FOUND",
    `${folder} is not a folder.`,
    "Name one that exists; if it is on a drive, connect that. None of its files counts as deleted.",
  );
}

const IGNORE_FILES = [".gitignore", ".ignore", ".countersignignore"];
const DOCUMENT = /\.(md|markdown|mdx|txt|text)$/i;

/** The rules of one folder, whose path ends in a slash unless it is the top. */
interface Rules {
  folder: string;
  ignore: Ignore;
}

/** Editors keep their locks and unfinished saves under such names, too. */
function isSkipped(name: string): boolean {
  return /^(\.|~\$)/.test(name) || name === "node_modules";
}

/** Git is asked too: it knows the filters, and the ignore rules from outside the folder. */
async function listDocuments(connection: Connection): Promise<ListedDocument[]> {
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
    if (isSkipped(entry.name) || isIgnored(path, rules)) continue;
    if (entry.isDirectory()) yield* walk(connection, path, rules);
    else if (entry.isFile() && DOCUMENT.test(path)) {
      // Any other fault fails the pull: what cannot be read must not be taken for deleted.
      yield { path, read: () => unlessAbsent(readText(connection, path)) };
    }
  }
}

/** As in git, the nearest folder with a matching rule decides. */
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
