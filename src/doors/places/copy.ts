import { cp } from "node:fs/promises";
import { readProgress, saveProgress, fileOf as webhookFile } from "../../agents/webhook/deliver.ts";
import { explain, fail, unlessAbsent } from "../../base/errors.ts";
import { PAGE_ITEMS } from "../../base/pages.ts";
import { progress } from "../../base/progress.ts";
import { sourcesFolder } from "../../sources/settings.ts";
import { fromEntry, isReadable } from "../../store/ledger/event.ts";
import { isStore, openLog } from "../../store/workspace/engines.ts";
import { tagsOf } from "../../store/workspace/feature.ts";
import { invoke } from "../../store/workspace/operation.ts";
import { addressOf, type Place, settingsFileOf } from "../../store/workspace/place.ts";
import type { Caller, Workspace } from "../../store/workspace/workspace.ts";
import { carryContent } from "../../teams/sync/carry.ts";
import { storeReplica } from "../../teams/sync/receive.ts";
import { throwawaySigner } from "../../trust/keys.ts";
import { requireNoSecrets } from "../../trust/secrets/guard.ts";
import { changeTrustSettings, readTrustSettings } from "../../trust/source.ts";
import { hasSent, noteSending } from "../../upkeep/erasure/exposure.ts";
import { noteEarlierStore } from "../../upkeep/erasure/other-stores.ts";
import { verify } from "../../upkeep/health/verify.ts";
import { openPlace } from "../operations/open.ts";

/** Someone who chooses a store, and so has none open yet. */
export type Mover = Pick<Caller, "actor" | "whyAgent" | "cwd" | "report">;

interface Journey {
  from: Place;
  to: Place;
  /** Names the step, where it takes history out of the clone; secret findings then block it. */
  leaving?: string;
}

/**
 * Copies the history, runs `switchOver`, and copies what was written meanwhile. A writer looks at
 * the switch after each commit, so the old store gains no acknowledged write from then on.
 */
export async function moveHistory(mover: Mover, journey: Journey, switchOver: () => Promise<void>) {
  const { isCurrent: _, ...from } = journey.from;
  const first = await copyHistory(mover, { ...journey, from });
  await noteEarlierStore(from, journey.to);
  await switchOver();
  if ((await headAt(from)) <= first.position) return first;
  const rest = await copyHistory(mover, { ...journey, from }).catch((error: unknown) => {
    const { code, message } = explain(error);
    const old = addressOf(from);
    return fail(
      code,
      `The store was switched, but what was written meanwhile is only in ${old}. ${message}`,
      `Mend that with --store ${old}, then run \`countersign sync ${old} --pull\`.`,
    );
  });
  return { ...rest, created: first.created + rest.created };
}

/** It makes no store where there is none. */
export async function headAt({ store, engine }: Pick<Place, "store" | "engine">): Promise<number> {
  if (!engine && !isStore(store)) return 0;
  const log = await openLog(engine ?? store);
  return log.head().finally(() => log.close());
}

/** Copies every event as it stands, so that what counted still counts, then verifies the copy. */
async function copyHistory(mover: Mover, { from, to, leaving }: Journey) {
  if ((from.engine ?? from.store) === (to.engine ?? to.store)) {
    fail(
      "INVALID_INPUT",
      "The history is in that store already.",
      "`countersign store list` shows which is in use.",
    );
  }
  // A stricter setting must not be lost on the way.
  await changeTrustSettings(to, {
    ...(await readTrustSettings(from)),
    ...(await readTrustSettings(to)),
  });
  if (!from.engine && !isStore(from.store))
    return {
      created: 0,
      position: 0,
      ...(await opened(to, (target) => requireWhole(mover, target))),
    };

  return opened(from, async (source) => {
    await requireWhole(mover, source);
    if (leaving) await requireNoSecrets(source, leaving, "store");
    const { created, position } = await opened(to, (target) => copyEntries(mover, source, target));
    const whole = await opened(to, async (target) => {
      await requireHolds(target, source, position);
      return requireWhole(mover, target);
    });
    return { created, position, ...whole };
  });
}

/** Unlike a sync, it keeps each entry's bytes and arrival stamp, and so checkpoints and trust. */
async function copyEntries({ report = () => {} }: Mover, source: Workspace, target: Workspace) {
  const [from, to] = [storeReplica(source, "the old store"), storeReplica(target, "the new store")];
  const [total, copied] = [await source.ledger.log.head(), progress(report, "Copying")];
  const types = (await source.catalogue()).events;
  const isEmpty = (await target.ledger.log.head()) === 0;
  if (isEmpty) await copySettings(source, target);
  // What 0.1.0 wrote unsigned counts only before any later event, so behind those it needs a signature.
  const sign = isEmpty ? undefined : throwawaySigner();
  let [created, position] = [0, 0];
  while (position < total) {
    const page = await source.ledger.log.read(position, PAGE_ITEMS);
    if (page.length === 0) break;
    const events = page.map(fromEntry).filter(isReadable);
    await carryContent(from, to, events, source.ledger.isErased);
    const tags = new Map(events.map((event) => [event.id, tagsOf(event, types)]));
    const entries = page.map((entry) => ({ ...entry, tags: tags.get(entry.id) ?? [] }));
    for (const entry of entries) {
      const event = sign && !entry.arrival && entry.signatures.length === 0 && fromEntry(entry);
      if (event && isReadable(event)) entry.signatures = await sign(event, false);
    }
    const appended = await target.ledger.log.append({ entries, keepConflicts: true });
    created += appended.filter((each) => each.created).length;
    position = page.at(-1)?.position ?? position;
    copied(position, total);
  }
  if (await hasSent(source.ledger.log)) await noteSending(target.ledger.log);
  await target.views.recheckTrust();
  return { created, position };
}

/** Not the tokens, since the new store may come to hold more than they were made for. */
async function copySettings(source: Workspace, target: Workspace): Promise<void> {
  const filesOf = (sort: string) => (each: Workspace) => settingsFileOf(each.place, sort);
  for (const pathOf of [sourcesFolder, webhookFile, filesOf("remotes"), filesOf("federation")]) {
    await unlessAbsent(cp(pathOf(source), pathOf(target), { recursive: true, force: false }));
  }
  const { position } = await readProgress(source);
  if (position > 0) await saveProgress(target, { position });
}

async function requireHolds(target: Workspace, source: Workspace, position: number): Promise<void> {
  for await (const page of source.ledger.pages(0)) {
    const copied = page.filter((event) => event.position <= position);
    const found = await Promise.all(copied.map(({ id }) => target.ledger.log.findById(id)));
    if (found.includes(undefined))
      fail("VERIFY_FAILED", "The copy lacks events.", "Nothing was switched. Try again.");
    if (copied.length < page.length) return;
  }
}

async function requireWhole(mover: Mover, workspace: Workspace) {
  const { problems, eventCount, eventSetHash } = await invoke(verify, { ...mover, workspace }, {});
  if (!problems[0]) return { eventCount, eventSetHash };
  return fail(
    "VERIFY_FAILED",
    `A store does not verify. ${problems[0].message}`,
    "Nothing was switched or deleted. Run `countersign verify` on each.",
  );
}

export async function opened<T>(
  place: Place,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const workspace = await openPlace(place);
  return work(workspace).finally(() => workspace.close());
}
