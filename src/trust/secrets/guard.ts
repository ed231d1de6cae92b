import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { type ContentRef, hashOf } from "../../store/ledger/content.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { findSecrets, placeOf, type StoredScope } from "./findings.ts";
import { loadOverrides } from "./overrides.ts";
import { redacted } from "./redaction.ts";
import { scanBytes } from "./scan.ts";

const NAMED = 3;

/** Text that is about to be sent, stored or not. Its name is printed, so it is a fixed word. */
type Texts = readonly { name: string; text: string }[];

/** Call it before anything leaves the machine. `what` starts the refusal, as in "The export". */
export async function requireNoSecrets(
  workspace: Workspace,
  what: string,
  scope: StoredScope | { texts: Texts },
): Promise<void> {
  const open =
    scope !== "store" && "texts" in scope
      ? await openInTexts(workspace, scope.texts)
      : await openInStore(workspace, scope);
  if (open.length === 0) return;
  const more = open.length > NAMED ? `; and ${open.length - NAMED} more` : "";
  fail(
    "SECRET_FOUND",
    `${what} would pass on what looks like a secret: ${open.slice(0, NAMED).join("; ")}${more}.`,
    "Nothing was sent. `countersign secrets` lists the stored findings. Revoke a real secret and " +
      "`countersign erase --text -` it; a person clears a false one with " +
      "`countersign secrets override <finding>`.",
  );
}

/**
 * For bytes that an agent would get exactly, or encoded, so that no redaction can see into them.
 * `from` is the stored content that they are, or the events that they were made from.
 */
export async function refuseSecretBytes(
  workspace: Workspace,
  bytes: Buffer,
  from: ContentRef | Exclude<StoredScope, "store">,
): Promise<void> {
  const [open] = await (typeof from === "string"
    ? openInStore(workspace, "store", hashOf(from))
    : openInStore(workspace, from));
  if (!open && !(await redacted(workspace, bytes.toString()))) return;
  fail(
    "SECRET_FOUND",
    `Only a person gets these bytes, which hold what looks like a secret${open ? `: ${open}` : ""}.`,
    "A person can clear a false finding with `countersign secrets override`.",
  );
}

async function openInStore(workspace: Workspace, scope: StoredScope, hash?: string) {
  return (await findSecrets(workspace, scope)).findings
    .filter(({ status, content }) => status === "open" && (!hash || hashOf(content) === hash))
    .map((each) => `${each.rule} at ${placeOf(each)}, finding ${shortId(each.id)}`);
}

async function openInTexts(workspace: Workspace, texts: Texts): Promise<string[]> {
  const open: string[] = [];
  let overrides: Map<string, string> | undefined;
  for (const { name, text } of texts) {
    for (const { rule, line, fingerprint } of await scanBytes(Buffer.from(text))) {
      overrides ??= await loadOverrides(workspace);
      if (!overrides.has(fingerprint)) open.push(`${rule} at line ${line} of the ${name}`);
    }
  }
  return open;
}
