import { statSync } from "node:fs";

/** A file's times are coarse, so a write just after another can leave them as they were. */
const SETTLING_MS = 50;

export const MISSING = "absent";

/** The stamp of each absolute path that a finding depends on. */
export type Stamps = Record<string, string>;

/** Changes whenever the file does. Take it before reading. */
export function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    const isSettled = Math.abs(Date.now() - ctimeMs) > SETTLING_MS;
    return isSettled ? `${ino} ${size} ${mtimeMs} ${ctimeMs}` : `unsettled ${Math.random()}`;
  } catch {
    return MISSING;
  }
}
