import { isDeepStrictEqual } from "node:util";
import { memoize } from "../base/memoize.ts";
import { authorship } from "../store/workspace/fields.ts";
import type { ChangedFile, Workspace } from "../store/workspace/workspace.ts";
import type { Revision } from "./events.ts";
import { includesEdits } from "./lines.ts";
import { findTarget } from "./load.ts";
import { hasRejectedFiles, rejectedAs, rejectedWithin, rejectionsView } from "./rejections-view.ts";
import type { EarlierRejection } from "./schema.ts";
import { decisionsOn, statusOf } from "./settle.ts";
import { editsIn, filesIn } from "./texts.ts";

/** The standing rejections of this change or a part of it, whoever proposed it then. */
export async function findRejections(
  workspace: Workspace,
  revision: Revision,
): Promise<EarlierRejection[]> {
  const db = await workspace.db.including(rejectionsView(workspace));
  const { objectId } = revision.payload;
  const files = hasRejectedFiles(db) ? ((await filesIn(workspace, revision)) ?? []) : [];
  const others = (await rejectedWithin(db, files)).filter(
    ({ payload }) => payload.objectId !== objectId,
  );
  const matches = [
    ...rejectedAs(db, objectId).map((each) => ({ ...each, match: "same" as const })),
    ...(await containedIn(workspace, revision, files, others)),
  ].sort((one, other) => other.position - one.position);
  const described = matches.map(({ id, match }) => describeRejection(workspace, id, match));
  return (await Promise.all(described)).flat();
}

async function describeRejection(
  workspace: Workspace,
  id: string,
  match: EarlierRejection["match"],
) {
  const { review, revision } = await findTarget(workspace, id);
  if (statusOf(review, revision) !== "rejected") return [];
  const described = decisionsOn(review, revision).map(async (decision) => ({
    ...authorship(decision),
    proposalId: review.id,
    revisionId: revision.id,
    title: await workspace.ledger.text(revision.payload.title),
    reason: await workspace.ledger.text(decision.payload.body),
    match,
  }));
  return Promise.all(described);
}

async function containedIn<R extends Revision>(
  workspace: Workspace,
  whole: Revision,
  files: ChangedFile[],
  candidates: R[],
) {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const ownEdits = memoize(
    ({ path }) => path,
    (file: ChangedFile) => editsIn(file),
  );

  async function isContained(part: ChangedFile) {
    const file = byPath.get(part.path);
    if (!file || file.oldPath !== part.oldPath) return false;
    if (!part.outcome || file.outcome === part.outcome) return file.outcome === part.outcome;
    return includesEdits(await ownEdits(file), await editsIn(part));
  }

  const found = [];
  for (const candidate of candidates) {
    const parts = await filesIn(workspace, candidate);
    if (!parts?.every(({ path }) => byPath.has(path))) continue;
    if (!(await Promise.all(parts.map(isContained))).every(Boolean)) continue;
    const isAll = isDeepStrictEqual(candidate.payload.size, whole.payload.size);
    found.push({ ...candidate, match: isAll ? ("same" as const) : ("part" as const) });
  }
  return found;
}
