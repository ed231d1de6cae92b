import { withoutHidden } from "../../base/hidden.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { openCredentialTexts } from "./credentials.ts";
import { loadOverrides } from "./overrides.ts";
import { spansOfSecrets } from "./scan.ts";

export const REDACTED = "[redacted]";
/** Too short for any rule, or only an id. */
const CANNOT_BE_SECRET = /^.{0,11}$|^(\w+:)?[0-9a-f]{64}$/s;

/**
 * Text, or a JSON value, as a model may have it: without hidden characters, and without what looks
 * like a secret unless a person overrode that finding. Call it before the text is cut or encoded.
 */
export async function forModel<Value>(workspace: Workspace, value: Value): Promise<Value> {
  let loaded: ReturnType<typeof loadOverrides> | undefined;
  const overrides = () => (loaded ??= loadOverrides(workspace));
  const credentials = await openCredentialTexts(workspace, overrides);

  async function inText(given: string): Promise<string> {
    // Hidden characters go first, since they can split a token.
    const text = credentials.reduce(
      (rest, secret) => rest.replaceAll(secret, REDACTED),
      withoutHidden(given),
    );
    if (CANNOT_BE_SECRET.test(text)) return text;
    const bytes = Buffer.from(text);
    let [kept, from] = ["", 0];
    for (const { offset, end, fingerprint } of await spansOfSecrets(bytes)) {
      if ((await overrides()).has(fingerprint)) continue;
      if (offset >= from) kept += bytes.toString("utf8", from, offset) + REDACTED;
      from = Math.max(from, end);
    }
    return from === 0 ? text : kept + bytes.toString("utf8", from);
  }

  async function inValue(item: unknown): Promise<unknown> {
    if (typeof item === "string") return inText(item);
    if (Array.isArray(item)) return Promise.all(item.map(inValue));
    if (typeof item !== "object" || item === null) return item;
    return Object.fromEntries((await inValue(Object.entries(item))) as [string, unknown][]);
  }

  return (await inValue(value)) as Value;
}
