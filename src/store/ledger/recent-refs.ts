import type { ContentRef } from "./content.ts";

const REMEMBERED = 100_000;

/** A `seen` for `reach` over a whole ledger. It forgets, so some shared files are read again. */
export class RecentRefs extends Set<ContentRef> {
  override add(ref: ContentRef): this {
    if (this.size >= REMEMBERED) this.clear();
    return super.add(ref);
  }
}
