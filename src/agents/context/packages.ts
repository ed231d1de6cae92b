import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { subjectOf } from "../../kinds/records/collections.ts";
import { keepJson } from "../../kinds/records/save.ts";
import { headsOf } from "../../review/versions.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import { eventById } from "../../store/views/events.ts";
import type { View } from "../../store/views/view.ts";
import { act } from "../../store/workspace/action.ts";
import { type EventOf, isOfType } from "../../store/workspace/feature.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action, Workspace } from "../../store/workspace/workspace.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { estimateTokens } from "./budget.ts";
import { type Composed, compose } from "./compose.ts";
import { contextGiven } from "./events.ts";
import { freshUntil, undated } from "./freshness.ts";
import { contextInput, readRequest } from "./request.ts";
import { type ContextPackage, contextPackage } from "./schema.ts";
import { findStored, recordOnce } from "./stored.ts";
import { packageText } from "./text.ts";

type Given = EventOf<typeof contextGiven>["payload"];

/** A package is given out again only while it has this long left. */
const LEAST_VALID_MS = 60 * 60 * 1000;

const previewed = z.object({
  text: z.string().describe("What an agent is given"),
  tokens: z.int().describe("An estimate, on the high side"),
  package: contextPackage,
});
const given = previewed.extend({ packageId: z.string() });

export const giveContext = defineOperation({
  name: "context",
  summary: "Tell an agent what was accepted, what was rejected and why, and what is stale",
  access: "write",
  answersFromEvents: true,
  redactsItself: true,
  input: contextInput,
  output: given,
  async run(call, input) {
    const composed = await compose(await readRequest(call, input));
    let made: { eventId: string; value: ContextPackage; text: string } | undefined;
    const outcome = await act(call, async (action) => {
      action.guard(contextGiven.type);
      const earlier = await sameAs(call.workspace, composed.package);
      if (earlier) return earlier;
      const value = { ...composed.package, id: action.newSubject() };
      const text = await forModel(call.workspace, packageText(value));
      const event = recordPackage(action, { ...composed, package: value }, text);
      made = { eventId: event.id, value, text };
      return event;
    });
    return made?.eventId === outcome.id ? asGiven(made) : describeGiven(call.workspace, outcome);
  },
});

export const previewContext = defineOperation({
  name: "context.preview",
  summary: "Read what an agent would be told, without giving out a package",
  access: "read",
  input: contextInput,
  output: previewed,
  async run(call, input) {
    const composed = await compose(await readRequest(call, input));
    const text = packageText(composed.package);
    return { text, tokens: estimateTokens(text), package: composed.package };
  },
});

export const recallContext = defineOperation({
  name: "context.show",
  summary: "Recall a package exactly as it was given out",
  access: "read",
  input: z.object({ id: idInput }),
  output: given.extend({
    expired: z.boolean(),
    changedRefs: z.array(z.string()).describe("What it told of that has changed since"),
  }),
  async run({ workspace }, { id }) {
    const event = findStored(workspace.db, contextGiven, id);
    const recalled = await describeGiven(workspace, event);
    return {
      ...recalled,
      ...stalenessOf(workspace, event.position, recalled.package, new Date()),
    };
  },
});

/** The text is kept beside the JSON, so that a later version's wording cannot alter a recall. */
export function recordPackage(
  action: Action,
  { package: value, madeFrom }: Composed,
  text = packageText(value),
) {
  const payload = { record: keepJson(action, value), text: action.text(text), madeFrom };
  return recordOnce(action, contextGiven, value.id, payload);
}

/** A package from a replica, or from an earlier release, may not have been redacted. */
export async function describeGiven(workspace: Workspace, { payload }: LedgerEvent<Given>) {
  const value = await workspace.ledger.json<ContextPackage>(payload.record);
  const text = String(await workspace.ledger.bytes(payload.text));
  return asGiven(await forModel(workspace, { value, text }));
}

function asGiven({ value, text }: { value: ContextPackage; text: string }) {
  return { packageId: value.id, text, tokens: estimateTokens(text), package: value };
}

/** `position` is where the package stands in the log. */
export function stalenessOf(
  { db }: Workspace,
  position: number,
  { freshness }: ContextPackage,
  at: Date,
) {
  const hasChanged = (ref: string) =>
    (["record", "memory", "policy"] as const)
      .flatMap((collection) => headsOf(db, subjectOf(collection, ref)))
      .some(
        ({ id, payload }) =>
          payload.parents.length > 0 && (eventById(db, id)?.position ?? 0) > position,
      );
  return {
    expired: at.getTime() > Date.parse(freshness.valid_until),
    changedRefs: (freshness.stale_if_refs_change ?? []).filter(hasChanged),
  };
}

/** Finds a package by what it says. The digest comes from content, so it stays out of the ledger. */
const digestsView: View = {
  name: "context_digests",
  version: 2,
  types: [contextGiven.type],
  readsContent: true,
  foldSize: 100,
  tables: {
    context_digests: `
      CREATE TABLE context_digests (digest TEXT, reusable_until INTEGER, id TEXT);
      CREATE INDEX context_digests_by_digest ON context_digests (digest, reusable_until)`,
  },
  async fold(events, ledger) {
    const rows: [digest: string, reusableUntil: number, id: string][] = [];
    for (const event of events) {
      if (!isOfType(event, contextGiven)) continue;
      const value = await ledger.findJson<ContextPackage>(event.payload.record);
      if (value) rows.push([digestOf(value), reusableUntil(value), event.id]);
    }
    return (db) => {
      for (const row of rows) db.run("INSERT INTO context_digests VALUES (?, ?, ?)", ...row);
    };
  },
};

async function sameAs({ db, ledger }: Workspace, value: ContextPackage) {
  await db.including(digestsView);
  const row = db.get<{ id: string }>(
    "SELECT id FROM context_digests WHERE digest = ? AND reusable_until > ? ORDER BY rowid DESC",
    digestOf(value),
    Date.parse(value.created_at),
  );
  const event = row && eventById<Given>(db, row.id);
  // Its text may be lost, worded by another version, or a peer's and not what its JSON says.
  const text = event && (await ledger.text(event.payload.text));
  if (!event || !text) return undefined;
  return undated(text) === undated(packageText({ ...value, id: event.subject }))
    ? event
    : undefined;
}

function reusableUntil({ freshness }: ContextPackage): number {
  const lastsUntil = Date.parse(freshness.valid_until) - LEAST_VALID_MS;
  return Math.min(lastsUntil, freshUntil(freshness.sources));
}

function digestOf({ id: _, created_at: __, freshness, ...said }: ContextPackage): string {
  const sources = freshness.sources?.map((source) => source.source_watermark);
  return sha256(undated(JSON.stringify([said, { ...freshness, sources, valid_until: undefined }])));
}
