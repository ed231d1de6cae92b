import { diffArrays } from "diff";
import { applyEdits, format } from "jsonc-parser";
import { indent, type Lines, next, paint, plural } from "../../base/terminal.ts";
import { type ClientName, clients as declarations } from "../clients/index.ts";
import type { FileEdit } from "./plan.ts";

const LAYOUT = { insertSpaces: true, tabSize: 2 };

type Change = ReturnType<typeof describeEdit>;

/** Only the lines that change are shown: their neighbours may hold another server's token. */
export function describeEdit({ path, purposes, before, after }: FileEdit) {
  const action = before === undefined ? "create" : after === undefined ? "delete" : "edit";
  const withoutComma = (line: string) => line.replace(/,$/, "");
  const comparator = (left: string, right: string) => withoutComma(left) === withoutComma(right);
  const lines = diffArrays(linesOf(path, before), linesOf(path, after), { comparator })
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) => value.map((line) => `${added ? "+" : "-"} ${line}`));
  return { path, action, purposes, lines };
}

/** JSON gets a line for each member, or a file saved on one line would be shown whole. */
function linesOf(path: string, saved = ""): string[] {
  const text = saved.trim();
  const layout = /\.jsonc?$/.test(path) ? format(text, undefined, LAYOUT) : [];
  return text ? applyEdits(text, layout).split(/\r?\n/) : [];
}

export function headingOf({ path, action, purposes }: Change): string {
  return `${action} ${path} (${purposes.join(" and ")})`;
}

export function renderEdits(changes: Change[]): string {
  const shown = changes.map((change) => {
    const { path, action, purposes, lines } = change;
    const heading = headingOf(change);
    const isWhole = action === "delete" || purposes.includes("skill") || path.endsWith(".js");
    return isWhole ? heading : `${heading}\n${indent(lines.join("\n"))}`;
  });
  return `\n${shown.join("\n")}\n`;
}

interface Setup {
  clients: ClientName[];
  changes: Change[];
  applied: boolean;
  portable: boolean;
}

export function renderSetup(
  { clients, changes, applied, portable }: Setup,
  { remove, plugin }: { remove?: boolean | undefined; plugin?: string | undefined },
): Lines {
  if (changes.length === 0) return [remove ? "There is nothing to remove." : "Already set up."];
  if (!applied) return [renderEdits(changes), "No file was changed."];
  const done = `Changed ${plural(changes.length, "file")}.`;
  if (remove) return [`${done} The ledger stays as it is.`];
  if (plugin)
    return [
      done,
      ...clients.map((name) => `Load it: ${declarations[name].plugin?.load} ${plugin}`),
    ];
  return [
    `\n${done} An agent that is running needs a restart.`,
    ...clients.map((name) => declarations[name].trustStep),
    portable
      ? "Commit the files: they work for your teammates too."
      : paint.warning(
          "The files name this machine's paths, so have git ignore them. With `countersign` on your PATH and no --store, they name none.",
        ),
    next("open"),
  ];
}
