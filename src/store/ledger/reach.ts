import { type ContentRef, isTextRef, isTreeRef, refsIn } from "./content.ts";
import type { ContentRead, Ledger } from "./ledger.ts";

export interface Reached {
  field: string;
  ref: ContentRef;
  content: ContentRead;
}

/**
 * All content that a payload names, also through trees. Pass one `seen` for many payloads to read
 * shared files once; salted text is rarely shared, so it is not remembered.
 */
export async function* reach(
  ledger: Ledger,
  payload: unknown,
  seen: { has(ref: ContentRef): boolean; add(ref: ContentRef): unknown } = new Set(),
): AsyncGenerator<Reached> {
  const pending = refsIn(payload);
  for (const { field, ref } of pending) {
    if (seen.has(ref)) continue;
    if (!isTextRef(ref)) seen.add(ref);
    const content = await ledger.content(ref);
    yield { field, ref, content };
    if (isTreeRef(ref) && content.state === "present") {
      for (const child of refsIn(JSON.parse(content.bytes.toString()))) pending.push(child);
    }
  }
}

const REMEMBERED = 100_000;

/** A `seen` for `reach` over a whole ledger. It forgets, so some shared files are read again. */
export class RecentRefs extends Set<ContentRef> {
  override add(ref: ContentRef): this {
    if (this.size >= REMEMBERED) this.clear();
    return super.add(ref);
  }
}
