import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { shortId } from "../base/ids.ts";
import { observe } from "../evidence/ingest/observation.ts";
import { storeBatch } from "../evidence/ingest/store.ts";
import {
  fileObserved,
  fileSubject,
  type Observation,
  observationDraft,
} from "../kinds/documents/observe.ts";
import { hashOf, sealBytes } from "../store/ledger/content.ts";
import { sealEvent } from "../store/ledger/event.ts";
import type { Lease } from "../store/log/port.ts";
import { selectEvents } from "../store/views/events.ts";
import type { View } from "../store/views/view.ts";
import { foldEach } from "../store/workspace/feature.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import type { Write } from "../store/workspace/write.ts";
import { slug, sourceEventOf } from "./event.ts";
import type { ListedDocument } from "./module.ts";
import type { Source } from "./settings.ts";
import { withRecord } from "./store.ts";

/** The observations that no other follows, so that a pull need not read a folder's whole history. */
export const lastObservedView: View = {
  name: "last_observed",
  version: 1,
  tables: {
    last_observed: `
      CREATE TABLE last_observed (id TEXT PRIMARY KEY, actor TEXT, position INTEGER) WITHOUT ROWID;
      CREATE INDEX last_observed_by_actor ON last_observed (actor, position) WHERE actor NOTNULL`,
  },
  ...foldEach(fileObserved, (db, { id, actor, position, payload }) => {
    db.run("INSERT OR IGNORE INTO last_observed VALUES (?, ?, ?)", id, actor, position);
    // One that is followed keeps an empty row, since it may arrive after its follower.
    for (const earlier of payload.follows)
      db.run("REPLACE INTO last_observed (id) VALUES (?)", earlier);
  }),
};

const PAGE = { files: 250, bytes: 8 * 1024 * 1024 };
/** Some editors save by moving the file away and then writing it anew. */
const SAVE_MS = 300;

type List = () => AsyncIterable<ListedDocument>;

/** Compares a module's documents with their last versions, and stores each difference with its trigger. */
export async function* storeDocuments(
  workspace: Workspace,
  source: Source,
  list: List,
  lease: Lease,
) {
  const page: Version[] = [];
  let [seen, bytes] = [0, 0];
  async function flush() {
    const described = await Promise.all(
      page.splice(0).map((version) => describeVersion(workspace, source, version)),
    );
    const times = described.map(({ at }) => at).sort();
    const step = { seen, created: 0, watermark: times.at(-1) };
    [seen, bytes] = [0, 0];
    if (described.length === 0) return step;
    const observations = described.map(({ observation }) => observation);
    for await (const results of storeBatch(workspace, observations, { lease }, (write) => {
      for (const { addTo } of described) addTo(write);
    })) {
      step.created += results.filter(({ created }) => created).length;
    }
    return step;
  }

  for await (const version of versionsIn(await lastVersions(workspace, source), source, list)) {
    if (version) page.push(version);
    bytes += version?.file?.bytes.length ?? 0;
    if (++seen >= PAGE.files || bytes >= PAGE.bytes) yield await flush();
  }
  yield await flush();
}

/** One item for each file: its new version, or nothing if it has none. */
async function* versionsIn(
  known: Observation[],
  source: Source,
  list: List,
): AsyncGenerator<Version | undefined> {
  const bySubject = new Map(known.map((last) => [last.subject, last]));
  const present = known.filter(({ payload }) => !payload.removed);
  const byPath = new Map(present.map((last) => [last.payload.path, last]));
  const missingFrom = (listed: Map<string, unknown>) =>
    present.filter(({ payload }) => !listed.has(payload.path));

  let listed = await byPathRef(list);
  if (missingFrom(listed).length > 0) listed = await sleep(SAVE_MS).then(() => byPathRef(list));
  const gone = new Map<string, Observation[]>();
  for (const last of missingFrom(listed)) {
    const { body } = last.payload;
    if (!gone.get(body)?.push(last)) gone.set(body, [last]);
  }

  for (const [pathRef, document] of listed) {
    const read = await document.read();
    const body = read && sealBytes(read.bytes).ref;
    const atPath = byPath.get(pathRef);
    if (!read || !body || atPath?.payload.body === body) {
      yield undefined;
      continue;
    }
    // A new path with the bytes of a file that has gone is that file.
    const before = atPath ?? gone.get(body)?.pop();
    const subject = before?.subject ?? subjectForPath(source, document.path, bySubject);
    yield { subject, before: bySubject.get(subject), file: { ...read, path: document.path } };
  }
  for (const before of [...gone.values()].flat()) yield { subject: before.subject, before };
}

async function byPathRef(list: List) {
  const listed = new Map<Observation["payload"]["path"], ListedDocument>();
  for await (const document of list())
    listed.set(sealBytes(Buffer.from(document.path)).ref, document);
  return listed;
}

/**
 * A file's subject follows from its first path. It is reused after a deletion there, not after a
 * rename.
 */
function subjectForPath(source: Source, path: string, known: Map<string, Observation>): string {
  for (let number = 1; ; number++) {
    const identity = `${number} ${path.normalize()}`;
    const subject = fileSubject({ source: observerOf(source), identity });
    const holder = known.get(subject)?.payload;
    if (!holder || (holder.removed && holder.path === sealBytes(Buffer.from(path)).ref))
      return subject;
  }
}

const EXCERPT_CHARACTERS = 2_000;

type File = { path: string; bytes: Uint8Array; modifiedAt: Date };

/** With no `file`, a deletion. */
type Version = { subject: string } & (
  | { before?: Observation; file: File }
  | { before: Observation; file?: undefined }
);

/** Each copy of a folder has versions of its own, or what a teammate's lacks would count as deleted. */
function observerOf({ module, copy }: Source): string {
  return `${module}/${copy}`;
}

async function lastVersions({ db }: Workspace, source: Source): Promise<Observation[]> {
  return selectEvents(
    await db.including(lastObservedView),
    "WHERE position IN (SELECT position FROM last_observed WHERE actor = ?)",
    `source:${observerOf(source)}`,
  );
}

/** The observed version, and the source event that gives it a trigger. */
async function describeVersion({ ledger }: Workspace, source: Source, version: Version) {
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
    // Teammates' copies give equal transitions, which count as duplicates and share one trigger.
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
