import { setTimeout as sleep } from "node:timers/promises";
import { storeBatch } from "../evidence/ingest/store.ts";
import { fileSubject, type Observation } from "../kinds/documents/observe.ts";
import { sealBytes } from "../store/ledger/content.ts";
import type { Lease } from "../store/log/port.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import { describeVersion, lastVersions, observerOf, type Version } from "./document-versions.ts";
import type { ListedDocument } from "./module.ts";
import type { Source } from "./settings.ts";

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
    const step = {
      seen,
      created: 0,
      watermark: described
        .map(({ at }) => at)
        .sort()
        .at(-1),
    };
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
    const subject = before?.subject ?? vacantSubject(source, document.path, bySubject);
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

/** A file is known by its first path. One that was deleted there goes on; one that moved away does not. */
function vacantSubject(source: Source, path: string, known: Map<string, Observation>): string {
  for (let number = 1; ; number++) {
    const subject = fileSubject({
      source: observerOf(source),
      identity: `${number} ${path.normalize()}`,
    });
    const holder = known.get(subject)?.payload;
    if (!holder || (holder.removed && holder.path === sealBytes(Buffer.from(path)).ref))
      return subject;
  }
}
