import { diffArrays } from "diff";
import { applyEdits, format } from "jsonc-parser";
import { shortId } from "../base/ids.ts";
import { indent, type Lines, next, paint, plural } from "../base/terminal.ts";
import type { FileEdit } from "./setup/plan.ts";
import type { WebhookStatus } from "./webhook/operations.ts";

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

export function renderEdits(changes: Change[]): string {
  const shown = changes.map(({ path, action, purposes, lines }) => {
    const heading = `${action} ${path} (${purposes.join(" and ")})`;
    const isWhole = action === "delete" || purposes.includes("skill");
    return isWhole ? heading : `${heading}\n${indent(lines.join("\n"))}`;
  });
  return `\n${shown.join("\n")}\n`;
}

interface Setup {
  clients: string[];
  changes: Change[];
  applied: boolean;
  portable: boolean;
}

export function renderSetup(
  { clients, changes, applied, portable }: Setup,
  remove: boolean,
): Lines {
  if (changes.length === 0) return [remove ? "There is nothing to remove." : "Already set up."];
  if (!applied) return [renderEdits(changes), "No file was changed."];
  const done = `Changed ${plural(changes.length, "file")}.`;
  if (remove) return [`${done} The ledger stays as it is.`];
  return [
    `${done} Restart your agent, and approve the server if it asks.`,
    clients.includes("codex") && "Codex reads these files once you trust the project and its hook.",
    portable
      ? "Commit them, or they will be part of your agent's first proposal."
      : paint.warning(
          "`countersign` is not on your PATH, so they name this machine's paths. Have git ignore them.",
        ),
    next("open"),
  ];
}

export function renderWebhook({ state, origin, types, pending, failure }: WebhookStatus): Lines {
  if (state === "off") return ["No webhook is set.", next("webhook set <url>")];
  const tone = { ok: paint.good, retrying: paint.warning, failed: paint.bad }[state];
  return [
    `${tone(state)}  ${origin}  ${plural(pending, "event")} pending  ${paint.faint(types.join(", "))}`,
    failure &&
      `Event ${shortId(failure.eventId)} failed ${plural(failure.attempts, "time")}: ${failure.error}`,
    failure?.retryAt && `The next try is due at ${failure.retryAt}.`,
    state === "failed"
      ? "Nothing more is sent until you deliver it, or give it up with --skip."
      : "Events are sent while a workbench or an MCP server runs.",
    pending > 0 && next("webhook deliver"),
  ];
}
