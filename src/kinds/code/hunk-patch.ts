import type { Ledger } from "../../store/ledger/ledger.ts";
import type { Side } from "../../store/workspace/workspace.ts";
import type { Patch } from "./patch.ts";
import { quotedPath } from "./paths.ts";
import type { FileChange, Hunk } from "./schema.ts";
import { textOf } from "./text.ts";

/** The patch of a revision that holds only hunks, exactly where they were found. */
export async function patchOfHunks(ledger: Ledger, files: readonly FileChange[]): Promise<Patch> {
  const [parts, omitted]: [string[], string[]] = [[], []];
  for (const file of files) {
    const { path, oldPath, hunks = [] } = file;
    const names = [quoted(`a/${oldPath ?? path}`), quoted(`b/${path}`)];
    const [from, to] = [file.before ? names[0] : "/dev/null", file.after ? names[1] : "/dev/null"];
    const header = `diff --git ${names.join(" ")}\n${traitsOf(file).join("")}`;
    if (hunks.length === 0) {
      parts.push(header, file.binary ? `Binary files ${from} and ${to} differ\n` : "");
      continue;
    }
    const text = await hunkTextOf(ledger, file);
    if (text === undefined) omitted.push(path);
    else parts.push(header, `--- ${from}\n+++ ${to}\n`, text);
  }
  return { bytes: Buffer.from(parts.join("")), omitted };
}

/** One file's hunks as a patch has them, unless it has none or they are erased. */
export async function hunkTextOf(ledger: Ledger, file: FileChange): Promise<string | undefined> {
  if (!file.hunks) return undefined;
  const before = await textOf(ledger, file, "before");
  const after = await textOf(ledger, file, "after");
  return before === null || after === null ? undefined : printHunks(file.hunks, { before, after });
}

function printHunks(hunks: readonly Hunk[], texts: Record<Side, string>): string {
  const lines = { before: texts.before.split("\n"), after: texts.after.split("\n") };
  const printed = hunks.map((hunk) => {
    const range = (side: Side) => {
      const count = hunk.signs.replaceAll(side === "before" ? "+" : "-", "").length;
      return `${count > 0 ? hunk[side] : hunk[side] - 1},${count}`;
    };
    let { before, after } = hunk;
    const rows = Array.from(hunk.signs, (sign) => {
      const text = sign === "-" ? lines.before[before - 1] : lines.after[after - 1];
      if (sign !== "+") before++;
      if (sign !== "-") after++;
      return `${sign}${text ?? ""}\n`;
    });
    return `@@ -${range("before")} +${range("after")} @@\n${rows.join("")}`;
  });
  return printed.join("");
}

function traitsOf({ path, oldPath, status, before, after }: FileChange): string[] {
  if (!before) return [`new file mode ${after?.mode}\n`];
  if (!after) return [`deleted file mode ${before.mode}\n`];
  const verb = status === "renamed" ? "rename" : "copy";
  return [
    before.mode === after.mode ? "" : `old mode ${before.mode}\nnew mode ${after.mode}\n`,
    oldPath ? `${verb} from ${quoted(oldPath)}\n${verb} to ${quoted(path)}\n` : "",
  ];
}

function quoted(path: string): string {
  return /^[\w./@+-]+$/.test(path) ? path : quotedPath(path);
}
