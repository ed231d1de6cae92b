import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { askGit } from "../base/git.ts";
import { decodeText, withoutBom } from "../base/text.ts";

export const PASSKEYS_FILE = ".countersign/passkeys.json";

/** The text of a file that trust rests on, with a name for warnings about it. */
export interface TrustFile {
  name: string;
  text: string;
}

export async function committedFile(
  cwd: string,
  ref: string,
  path: string,
): Promise<TrustFile | undefined> {
  const name = `${ref}:${path}`;
  const text = await askGit(["cat-file", "blob", "--end-of-options", name], { cwd });
  return text === undefined ? undefined : { name, text: withoutBom(text) };
}

export async function localFile(file: string): Promise<TrustFile | undefined> {
  return existsSync(file) ? { name: file, text: decodeText(await readFile(file)) } : undefined;
}
