import { rm } from "node:fs/promises";
import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { homePath, readSettings, writeSettings } from "../../store/workspace/home.ts";

/** What a file cannot tell of itself: whether it, its folder or an empty table was there before. */
const receipt = z.object({
  original: z.string().optional(),
  /** The hash of the file as `setup` left it. */
  written: z.string(),
  /** How many of the folders above it were missing. */
  createdFolders: z.int(),
});

const receiptFile = (file: string) => homePath("setup", `${sha256(file).slice(0, 16)}.json`);

export function readReceipt(file: string) {
  return readSettings(receiptFile(file), receipt);
}

export function writeReceipt(file: string, value: z.output<typeof receipt>): Promise<void> {
  return writeSettings(receiptFile(file), value);
}

export function dropReceipt(file: string): Promise<void> {
  return rm(receiptFile(file), { force: true });
}

/** The exact earlier text while the file is as `setup` left it; else `stripped`. */
export async function originalOf(file: string, text?: string, stripped?: string) {
  const kept = await readReceipt(file);
  return text !== undefined && kept?.written === sha256(text) ? kept.original : stripped;
}
