import { withoutHidden } from "../../base/hidden.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { openCredentialTexts } from "./credentials.ts";
import { mayHoldSecret } from "./marks.ts";
import { loadOverrides } from "./overrides.ts";
import { spansOfSecrets } from "./scan.ts";

export const REDACTED = "[redacted]";
const NOT_ASCII = /[\u0080-\uffff]/;

/**
 * Text, or a JSON value, as a model may have it: without hidden characters, and without what looks
 * like a secret unless a person overrode that finding. Call it before the text is cut or encoded.
 */
export async function forModel<Value>(workspace: Workspace, value: Value): Promise<Value> {
  let loaded: ReturnType<typeof loadOverrides> | undefined;
  const overrides = () => (loaded ??= loadOverrides(workspace));
  const credentials = await openCredentialTexts(workspace, overrides);

  async function redacted(given: string): Promise<string> {
    // Hidden characters go first, since they can split a token.
    const text = credentials.reduce(
      (rest, secret) => rest.replaceAll(secret, REDACTED),
      withoutHidden(given),
    );
    const bytes = Buffer.from(text);
    let [kept, from] = ["", 0];
    for (const { offset, end, fingerprint } of await spansOfSecrets(bytes)) {
      if ((await overrides()).has(fingerprint)) continue;
      if (offset >= from) kept += bytes.toString("utf8", from, offset) + REDACTED;
      from = Math.max(from, end);
    }
    return from === 0 ? text : kept + bytes.toString("utf8", from);
  }

  const suspects = new Set<string>();
  eachText(value, (text) => {
    const isQuoted = credentials.some((secret) => text.includes(secret));
    if (isQuoted || NOT_ASCII.test(text) || mayHoldSecret(text)) suspects.add(text);
  });
  const changes = new Map<string, string>();
  for (const text of suspects) {
    const safe = await redacted(text);
    if (safe !== text) changes.set(text, safe);
  }
  return changes.size > 0 ? (withChanges(value, changes) as Value) : value;
}

/** The names of fields are texts too. */
function eachText(item: unknown, visit: (text: string) => void): void {
  if (typeof item === "string") visit(item);
  else if (Array.isArray(item)) for (const each of item) eachText(each, visit);
  else if (typeof item === "object" && item !== null) {
    for (const name of Object.keys(item)) {
      visit(name);
      eachText(Reflect.get(item, name), visit);
    }
  }
}

function withChanges(item: unknown, changes: ReadonlyMap<string, string>): unknown {
  if (typeof item === "string") return changes.get(item) ?? item;
  if (Array.isArray(item)) return item.map((each) => withChanges(each, changes));
  if (typeof item !== "object" || item === null) return item;
  return Object.fromEntries(withChanges(Object.entries(item), changes) as [string, unknown][]);
}
