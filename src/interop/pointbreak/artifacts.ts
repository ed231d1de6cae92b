import type { Folder } from "./folder.ts";
import {
  digest,
  KNOWN_TYPE,
  noteArtifact,
  objectArtifact,
  ofType,
  type SnapshotFile,
  type SourceEvent,
} from "./format.ts";
import type { Records } from "./records.ts";
import { digestOf, digestOfText, hexOf } from "./signature.ts";

const TEXT_MEMBERS = ["body", "summary", "reason"];
const INSIDE_ARTIFACTS = /^artifacts(\/\w[\w.-]*)+$/;

export interface Artifacts {
  /** By content hash. One that Pointbreak has removed is absent. */
  snapshots: Map<string, SnapshotFile[]>;
  /** The long text of each event that has one; null if Pointbreak has removed it. */
  texts: Map<SourceEvent, string | null>;
}

/** The diffs and texts that events name. Each is found by its hash, and checked against it. */
export async function readArtifacts(folder: Folder, records: Records): Promise<Artifacts> {
  const { events, listed } = records;
  const removals = ofType(events, "t:16");
  const mayLack = new Set(removals.map(({ contentHash }) => contentHash));
  // A removal that came from another store needs Pointbreak's trust list, which lies elsewhere.
  const removed = new Set(
    removals.filter(({ event }) => !event.ingest).map((each) => each.contentHash),
  );

  async function locate(hash: string, ...inStore: [string, ...string[]]) {
    if (removed.has(hash)) return undefined;
    const paths = [listed.get(hash) ?? `artifacts/sha256-${hexOf(hash)}.bin`, ...inStore];
    for (const path of paths)
      if (INSIDE_ARTIFACTS.test(path) && (await folder.has(path))) return path;
    if (mayLack.has(hash)) return undefined;
    return folder.fault(listed.get(hash) ?? inStore[0], "is missing");
  }

  async function snapshotOf(hash: string, objectId: string) {
    const named = (id: string) => `artifacts/objects/${id}.json`;
    const former = [hexOf(digestOfText(objectId)), hexOf(objectId)];
    const path = await locate(hash, named(hexOf(hash)), ...former.map(named));
    if (!path) return undefined;
    const value = await folder.json(path);
    const artifact = folder.parse(path, objectArtifact, value);
    if (!artifact) return undefined;
    // The hash also covers the members that parsing leaves out.
    const { snapshot } = value as { snapshot: unknown };
    if (digestOf({ ...artifact, snapshot }) === hash) return artifact.snapshot.files;
    return folder.fault(path, "does not match its hash");
  }

  async function textOf({ eventId, payload }: SourceEvent, member: string) {
    const [inline, stored] = [payload[member], payload[`${member}ArtifactPath`]];
    // The oldest notes state no hash, but their file is named by it.
    const named = typeof stored === "string" && `sha256:${/(\w+)\.json$/.exec(stored)?.[1]}`;
    const hash = digest.safeParse(payload[`${member}ContentHash`] ?? named).data;
    if (typeof inline === "string") {
      if (hash && digestOfText(inline) !== hash)
        folder.fault(eventId, `has a ${member} that does not match its hash`);
      return hash && removed.has(hash) ? null : inline;
    }
    if (!named) return undefined;
    if (!hash) return folder.fault(eventId, `names no hash for its ${member}`);
    const path = await locate(hash, `artifacts/notes/${hexOf(hash)}.json`);
    const note = path && folder.parse(path, noteArtifact, await folder.json(path));
    if (!note) return null;
    return digestOfText(note.body) === hash
      ? note.body
      : folder.fault(path, "does not match its hash");
  }

  const artifacts: Artifacts = { snapshots: new Map(), texts: new Map() };
  for (const { workObject } of ofType(events, "t:02")) {
    const { objectArtifactContentHash: hash, revision } = workObject;
    const files = artifacts.snapshots.get(hash) ?? (await snapshotOf(hash, revision.objectId));
    if (files) artifacts.snapshots.set(hash, files);
  }
  for (const event of events.filter(({ eventType }) => KNOWN_TYPE.test(eventType))) {
    for (const member of TEXT_MEMBERS) {
      const text = await textOf(event, member);
      if (text !== undefined) artifacts.texts.set(event, text);
    }
  }
  return artifacts;
}
