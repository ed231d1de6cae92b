import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { progress, type Report } from "../../base/progress.ts";
import { commentAdded } from "../../review/events.ts";
import {
  type ContentRef,
  contentRef,
  isTreeRef,
  refsIn,
  refsOf,
} from "../../store/ledger/content.ts";
import { isReadable, type LedgerEvent } from "../../store/ledger/event.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { RecentRefs, reach } from "../../store/ledger/reach.ts";
import { selectEvents } from "../../store/views/events.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { exposure, exposuresOf } from "./exposure.ts";
import { mentionsOf, mentionsView, unindexed } from "./mentions-view.ts";

const holder = z.object({ id: z.string(), type: z.string(), subject: z.string() });

export const erasurePlan = z.object({
  erased: z.array(contentRef).describe("The content asked for, and its copies"),
  sharedWith: z.array(holder).describe("Other events that name the same content, and lose it too"),
  copiedIn: z.array(holder).describe("Events whose own content quotes it or was made from it"),
  left: z
    .array(exposure)
    .describe("How it has left this store already; a secret then needs revoking"),
});

/** One pass in the order of the log is enough, since a copy is written after what it copies. */
export async function planErasure(
  call: Call,
  given: Wanted,
): Promise<z.output<typeof erasurePlan>> {
  const { ledger } = call.workspace;
  const { named, refs } = await findTargets(call, given);
  if (refs.size === 0) {
    fail(
      "NOT_FOUND",
      "No content matches, or it is removed already.",
      "`countersign show <event>` lists an event's content.",
    );
  }
  const namedIds = new Set(named.map(({ id }) => id));
  const holds = holdsAny(ledger, refs);
  const holding = new Set<string>();
  const [sharedWith, copiedIn]: [LedgerEvent[], LedgerEvent[]] = [[], []];

  const db = await call.workspace.db.including(mentionsView);
  let due = latestFirst([...unindexed(db), ...mentionsOf(db, [...refs], 0)]);
  while (due.length > 0) {
    const [event] = selectEvents(db, "WHERE position = ?", due.pop() ?? 0);
    if (!event) continue;
    if (await holds(ownRefs(event))) {
      holding.add(event.id);
      if (!namedIds.has(event.id)) sharedWith.push(event);
    }
    const copies = (await copiesIn(event)).filter((ref) => !refs.has(ref));
    for (const ref of copies) refs.add(ref);
    if (copies.length > 0) copiedIn.push(event);
    const sought = holding.has(event.id) ? [event.id, ...copies] : copies;
    const later = mentionsOf(db, sought, event.position);
    if (later.length > 0) due = latestFirst([...due, ...later]);
  }
  return {
    erased: [...refs],
    sharedWith: sharedWith.map(toHolder),
    copiedIn: copiedIn.map(toHolder),
    left: await exposuresOf(call.workspace, [...holding, ...copiedIn.map(({ id }) => id)]),
  };

  async function copiesIn(event: LedgerEvent): Promise<ContentRef[]> {
    if (isOfType(event, commentAdded)) {
      const quote = event.payload.anchor?.quote;
      return quote && holding.has(event.payload.revision) && (await isQuoted(ledger, quote, refs))
        ? [quote]
        : [];
    }
    const sources = refsIn(event.payload).filter(({ field }) => field === "madeFrom");
    return (await holds(sources)) ? ownRefs(event).map(({ ref }) => ref) : [];
  }
}

function latestFirst(positions: number[]): number[] {
  return [...new Set(positions)].sort((one, other) => other - one);
}

/** Whether any of some refs is a target, or a tree above one. Each tree is read once. */
function holdsAny(ledger: Ledger, targets: ReadonlySet<ContentRef>) {
  const trees = new Map<ContentRef, boolean>();
  return async function holds(named: { ref: ContentRef }[]): Promise<boolean> {
    for (const { ref } of named) {
      if (isTreeRef(ref) && !trees.has(ref))
        trees.set(ref, await holds(refsIn(await ledger.findJson(ref))));
      if (targets.has(ref) || trees.get(ref)) return true;
    }
    return false;
  };
}

/** White space is left out, since a quote has line endings and indentation of its own. */
async function isQuoted(
  ledger: Ledger,
  quote: ContentRef,
  targets: ReadonlySet<ContentRef>,
): Promise<boolean> {
  const bare = (text: string) => text.replace(/\s+/g, "");
  const quoted = bare(await ledger.text(quote));
  for (const ref of targets) if (bare(await ledger.text(ref)).includes(quoted)) return true;
  return false;
}

function toHolder({ id, type, subject }: LedgerEvent) {
  return { id, type, subject };
}

export const wanted = z.object({
  id: idInput.optional().describe("An event, a whole subject, or one content ref"),
  field: z.string().optional().describe("Only this field of it, such as body"),
  path: z.string().optional().describe("Only this file of a revision"),
  text: z
    .string()
    .min(1)
    .optional()
    .describe("Only content that holds this text; with no id, anywhere"),
});
type Wanted = z.output<typeof wanted>;

/** The content that a person means, and the events by which they named it. */
async function findTargets({ workspace, report }: Call, { id, field, path, text }: Wanted) {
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
function ownRefs({ payload }: LedgerEvent) {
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
        found.push(...refsOf(value));
      }
      return value;
    });
    const children = refsOf(node);
    found.push(...(await filesAt(ledger, children, path)));
  }
  return found;
}
