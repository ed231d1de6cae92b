import { fail } from "../../base/errors.ts";
import { progress, type Report } from "../../base/progress.ts";
import { type ContentRef, contentRef, isTreeRef, refsIn } from "../../store/ledger/content.ts";
import { isReadable, type LedgerEvent } from "../../store/ledger/event.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { reach } from "../../store/ledger/reach.ts";
import { RecentRefs } from "../../store/ledger/recent-refs.ts";
import { selectEvents } from "../../store/views/events.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import type { Call } from "../../store/workspace/workspace.ts";

export interface Wanted {
  id?: string;
  field?: string;
  path?: string;
  text?: string;
}

/** The content that a person means, and the events by which they named it. */
export async function findTargets({ workspace, report }: Call, { id, field, path, text }: Wanted) {
  const { ledger, db } = workspace;
  const ref = contentRef.safeParse(id).data;
  if (ref) return { named: [], refs: await presentIn(ledger, [ref]) };
  if (!id) {
    if (!text) fail("INVALID_INPUT", "There is nothing to erase.", "Give an id, or --text.");
    return { named: [], refs: await presentIn(ledger, everyPayload(ledger, report), text) };
  }
  const { subject, event } = lookUp(db, id);
  const named = event ? [event] : selectEvents(db, "WHERE subject = ?", subject);
  const own = named
    .flatMap(ownRefs)
    .filter((each) => !field || each.field === field)
    .map((each) => each.ref);
  return {
    named,
    refs: await presentIn(ledger, path ? await filesAt(ledger, own, path) : own, text),
  };
}

/** What an event holds itself, as against what it only says that it was made from. */
export function ownRefs({ payload }: LedgerEvent) {
  return refsIn(payload).filter(({ field }) => field !== "madeFrom");
}

/** From the log itself, since a record that the views set aside may hold the text too. */
async function* everyPayload(ledger: Ledger, report: Report) {
  const [total, searched] = [await ledger.log.head(), progress(report, "Looking for the text")];
  for await (const page of ledger.pages(0)) {
    for (const { payload, position } of page.filter(isReadable)) {
      yield payload;
      searched(position, total);
    }
  }
}

async function presentIn(ledger: Ledger, roots: AsyncIterable<unknown> | unknown[], text?: string) {
  const spellings = text ? spellingsOf(text) : [""];
  const seen = new RecentRefs();
  const found = new Set<ContentRef>();
  for await (const root of roots) {
    for await (const { ref, content } of reach(ledger, root, seen)) {
      if (content.state === "corrupt" && !text) found.add(ref);
      if (content.state === "present" && spellings.some((each) => content.bytes.includes(each)))
        found.add(ref);
    }
  }
  return found;
}

/** Records and snapshots hold text inside JSON, some of them inside JSON again. */
function spellingsOf(text: string): string[] {
  const escaped = (plain: string) => JSON.stringify(plain).slice(1, -1);
  return [...new Set([text, escaped(text), escaped(escaped(text))])];
}

/** Both sides of one file in a revision's file list. */
async function filesAt(ledger: Ledger, roots: ContentRef[], path: string): Promise<ContentRef[]> {
  const found: ContentRef[] = [];
  for (const root of roots.filter(isTreeRef)) {
    const node = await ledger.json(root);
    JSON.stringify(node, (_, value: unknown) => {
      if (value instanceof Object && "path" in value && value.path === path) {
        found.push(...refsIn(value).map(({ ref }) => ref));
      }
      return value;
    });
    const children = refsIn(node).map(({ ref }) => ref);
    found.push(...(await filesAt(ledger, children, path)));
  }
  return found;
}
