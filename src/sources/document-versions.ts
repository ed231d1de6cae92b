import { basename } from "node:path";
import { shortId } from "../base/ids.ts";
import { observe } from "../evidence/ingest/observation.ts";
import { type Observation, observationDraft } from "../kinds/documents/observe.ts";
import { hashOf, sealBytes } from "../store/ledger/content.ts";
import { sealEvent } from "../store/ledger/event.ts";
import { selectEvents } from "../store/views/events.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import type { Write } from "../store/workspace/write.ts";
import { slug, sourceEventOf } from "./event.ts";
import type { Source } from "./settings.ts";
import { withRecord } from "./store.ts";
import { lastObservedView } from "./view.ts";

const EXCERPT_CHARACTERS = 2_000;

type File = { path: string; bytes: Uint8Array; modifiedAt: Date };

/** With no `file`, a deletion. */
export type Version = { subject: string } & (
  | { before?: Observation; file: File }
  | { before: Observation; file?: undefined }
);

/** Each copy of a folder has versions of its own, or what a teammate's lacks would count as deleted. */
export function observerOf({ module, copy }: Source): string {
  return `${module}/${copy}`;
}

export async function lastVersions({ db }: Workspace, source: Source): Promise<Observation[]> {
  return selectEvents(
    await db.including(lastObservedView),
    "WHERE position IN (SELECT position FROM last_observed WHERE actor = ?)",
    `source:${observerOf(source)}`,
  );
}

/** The observed version, and the source event that gives it a trigger. */
export async function describeVersion({ ledger }: Workspace, source: Source, version: Version) {
  const { subject, before, file } = version;
  const { payload, contents } = sealVersion(version);
  // A file that is put back keeps its old time, and must still come after what it replaces.
  const earliest = before ? Date.parse(before.occurredAt) + 1 : 0;
  const at = new Date(Math.max(file?.modifiedAt.getTime() ?? Date.now(), earliest));
  const draft = observationDraft(observerOf(source), subject, payload, at);

  const was = before && !before.payload.removed ? before.payload : undefined;
  const formerPath = await ledger.text(was?.path);
  const path = file?.path ?? formerPath;
  const how = howOf(was, payload);
  const folder = basename(source.place) || source.name;
  const ref = `${source.module}:${folder}/${path}`;
  const formerText = how === "changed" ? await ledger.text(was?.body) : null;
  const { id } = sealEvent(draft);
  const event = sourceEventOf({
    system: source.module,
    kind: `file.${how}`,
    identity: id,
    at,
    actor: `system.${source.module}`,
    summary: how === "renamed" ? `${formerPath} was renamed to ${path}` : `${path} was ${how}`,
    refs: [ref, id],
    record: { id: `folder.${slug(folder)}`, type: "capability", summary: folder },
    // Teammates' copies meet as equal transitions, so they share one trigger.
    details:
      how === "renamed"
        ? { object_ref: folder, field: "latest_rename", old_value: formerPath, new_value: path }
        : {
            object_ref: ref,
            field: "latest_file",
            old_value: null,
            new_value: `${path} ${file ? shortId(hashOf(payload.body)) : how}`,
            payload_summary:
              file && excerptOf(Buffer.from(file.bytes).toString(), formerText ?? ""),
          },
  });
  const madeFrom = [...new Set([payload.path, payload.body, was?.path ?? payload.path])];
  return {
    at: at.toISOString(),
    observation: observe(withRecord(event, source), madeFrom),
    addTo: (write: Write) => {
      for (const content of contents) write.keep(content);
      write.add(draft);
    },
  };
}

function sealVersion({ before, file }: Version) {
  const follows = before ? [before.id] : [];
  if (!file)
    return { payload: { ...before.payload, follows, removed: true as const }, contents: [] };
  const [path, body] = [sealBytes(Buffer.from(file.path)), sealBytes(file.bytes)];
  const payload = { path: path.ref, body: body.ref, size: file.bytes.length, follows };
  return { payload, contents: [path, body] };
}

function howOf(was: Observation["payload"] | undefined, now: Observation["payload"]) {
  if (now.removed) return "deleted";
  if (!was) return "added";
  return was.path === now.path ? "changed" : "renamed";
}

/** From the first line that differs, so that a reviewer sees some of what changed. */
function excerptOf(text: string, former: string): string {
  let same = 0;
  while (same < former.length && text[same] === former[same]) same++;
  const start = text.slice(0, same).lastIndexOf("\n") + 1;
  return text.slice(start, start + EXCERPT_CHARACTERS).toWellFormed();
}
