import { sha256 } from "../../base/hash.ts";
import { limits } from "../../base/limits.ts";
import { storeFileList } from "../../kinds/code/file-list.ts";
import { codeKind } from "../../kinds/code/kind.ts";
import type { CodeChange } from "../../kinds/code/schema.ts";
import { titleOfFiles } from "../../kinds/code/title.ts";
import { type Revision, revisionProposed } from "../../review/events.ts";
import { sealBytes, sealTree } from "../../store/ledger/content.ts";
import { commitOf, ofType, type SnapshotFile, type SourceEvent, type Typed } from "./format.ts";
import { byId, namedFirst } from "./links.ts";
import { filesOf } from "./snapshot.ts";
import type { Translation } from "./translation.ts";

const IMPORTED =
  "This proposal came from Pointbreak, which records only hunks, so an imported revision cannot land. Names are as recorded there: a decision counts once the person who made it has imported it, and so signed it.";
const REMOVED = "Its diff was removed in Pointbreak.";

export type Revisions = Map<string, { revision: Revision; snapshot: SnapshotFile[] }>;

/** A revision continues the proposal of the first that it supersedes, and otherwise starts one. */
export async function addRevisions(out: Translation, events: SourceEvent[]): Promise<Revisions> {
  const captured = byId(ofType(events, "t:02"), ({ workObject }) => workObject.revision.id);
  const related = relationsIn(events);
  const predecessorsOf = ({ workObject }: Typed<"t:02">, id: string) =>
    [...new Set([...(workObject.supersedes ?? []), ...(related.get(id) ?? [])])].sort();

  const revisions: Revisions = new Map();
  for (const [id, each] of namedFirst(captured, predecessorsOf)) {
    const earlier = predecessorsOf(each, id).flatMap((one) => revisions.get(one)?.revision ?? []);
    const subject = earlier[0]?.subject ?? sha256(`pointbreak proposal ${id}`);
    const supersedes = earlier.filter((one) => one.subject === subject).map((one) => one.id);
    const snapshot = out.artifacts.snapshots.get(each.workObject.objectArtifactContentHash);
    const revision = await addRevision(out, each, snapshot, { subject, supersedes });
    revisions.set(id, { revision, snapshot: snapshot ?? [] });
  }
  return revisions;
}

function addRevision(
  out: Translation,
  { event, workObject: { revision, summary } }: Typed<"t:02">,
  snapshot: SnapshotFile[] | undefined,
  { subject, supersedes }: { subject: string; supersedes: string[] },
) {
  const files = filesOf(snapshot ?? [], (bytes) => out.keep(sealBytes(bytes)));
  const change: CodeChange = {
    files: storeFileList(files, (node) => out.keep(sealTree(node))),
    baseCommit: commitOf(revision.gitProvenance?.base),
    headCommit: commitOf(revision.gitProvenance?.target),
    hunksOnly: true,
  };
  const said = summary?.trim() ?? "";
  const fallback = files.length > 0 ? titleOfFiles(files) : "A revision with no files";
  const title = (said.split(/\r?\n/)[0] || fallback)
    .slice(0, limits.titleCharacters)
    .toWellFormed();
  const paragraphs = [
    said.slice(title.length).trim().toWellFormed(),
    !snapshot && REMOVED,
    IMPORTED,
  ];
  const total = (count: "additions" | "deletions") =>
    files.reduce((sum, file) => sum + file[count], 0);

  return out.add(event, revisionProposed, subject, (seal) => ({
    kind: codeKind.name,
    title: seal(title),
    description: seal(paragraphs.filter(Boolean).join("\n\n")),
    origin: seal("Pointbreak"),
    objectId: sha256(`pointbreak object ${revision.objectId}`),
    change,
    size: { files: files.length, additions: total("additions"), deletions: total("deletions") },
    evidence: [],
    supersedes,
  }));
}

/** Newer stores say what a revision replaces in events of their own, which can be withdrawn. */
function relationsIn(events: SourceEvent[]): Map<string, string[]> {
  const withdrawn = new Set(ofType(events, "t:22").map(({ relationClaimId }) => relationClaimId));
  const predecessors = new Map<string, string[]>();
  for (const { relationClaimId, successor, predecessor } of ofType(events, "t:21")) {
    if (withdrawn.has(relationClaimId)) continue;
    const known = predecessors.get(successor.revisionId) ?? [];
    predecessors.set(successor.revisionId, [...known, predecessor.revisionId]);
  }
  return predecessors;
}
