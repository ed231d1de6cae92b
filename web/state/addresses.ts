import type { Collection } from "../../src/kinds/records/collections.ts";
import { withQuery } from "../ui/link.tsx";

export function subjectOf({ collection, id }: { collection: Collection; id: string }): string {
  return `${collection}:${id}`;
}

const FACT = "memory:";

/** `at` is a version, another event or a time. */
export function itemHref(subject: string, at?: string): string {
  const path = subject.startsWith(FACT)
    ? `/facts/${encodeURIComponent(subject.slice(FACT.length))}`
    : `/state/${encodeURIComponent(subject).replace("%3A", ":")}`;
  return withQuery(path, { at });
}

export function factHref(id: string): string {
  return itemHref(subjectOf({ collection: "memory", id }));
}

/** Only the server can tell what a ref names, so it is asked when someone follows the link. */
export function refHref(ref: string, from?: string): string {
  return withQuery("/state/follow", { ref, from });
}

/** A journal entry is read on its record's page, and a recent change on its source event's. */
export function hasPage(ref: string): boolean {
  return ref !== "" && !/^(journal|recent)\./.test(ref);
}
