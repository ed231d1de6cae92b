import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

const isWindows = process.platform === "win32";

export interface Launcher {
  words: string[];
  /** Whether the words mean the same on a teammate's machine. */
  portable: boolean;
}

/** How a client is to start Countersign: by name where it can, else `script` by its full path. */
export function findLauncher(root: string, script: string, store?: string): Launcher {
  if (store)
    return { words: [...findLauncher(root, script).words, "--store", store], portable: false };
  const holdsCommand = (folder: string) => existsSync(join(folder, "countersign"));
  // `npx` and `npm run` add folders of node_modules to PATH, which the client will not have.
  const lasting = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("node_modules"));

  if (lasting.some(holdsCommand)) return { words: ["countersign"], portable: true };
  if (holdsCommand(join(root, "node_modules", ".bin")))
    return { words: ["npx", "--no", "--", "countersign"], portable: true };
  return { words: [process.execPath, realpathSync(script)], portable: false };
}

export function shellLine(words: string[]): string {
  const quoted = (word: string) => (isWindows ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`);
  return words.map((word) => (/^[\w./:@-]+$/.test(word) ? word : quoted(word))).join(" ");
}
