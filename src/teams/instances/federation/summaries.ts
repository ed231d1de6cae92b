import { clipped } from "../../../agents/context/quoting.ts";
import { summaryKeys } from "../../../agents/context/records.ts";
import { addressOf } from "../../../kinds/records/collections.ts";
import { type Current, readEach } from "../../../kinds/records/read.ts";
import { citedBy } from "../../../kinds/records/record.ts";
import type { StateRecord } from "../../../kinds/records/schema/record.ts";
import { withKeys } from "../../../store/views/text-index.ts";
import { updateIndex } from "../../../store/workspace/memory-index.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import type { FederationPack } from "../schema/federation-pack.ts";
import type { Summary } from "./reply.ts";

const MOST_SUMMARIES = 50;
const MOST_WORDS = 12;
const MOST_EVIDENCE = 3;

/** The accepted records that every asker's packs allow, newest first. */
export async function sharedSummaries(
  workspace: Workspace,
  grants: FederationPack[][],
  about: string | undefined,
) {
  await updateIndex(workspace);
  const allowed = grants.map((packs) => packs.flatMap(keysAllowedBy));
  const words = summaryKeys(about ?? "").slice(0, MOST_WORDS);
  const keys = [...allowed, ...words.map((key) => [key])];
  const found = withKeys(workspace.db, "records", keys, MOST_SUMMARIES + 1);
  const ids = found.slice(0, MOST_SUMMARIES).map(({ subject }) => addressOf(subject).id);
  return {
    summaries: (await readEach(workspace, "record", ids)).map(summaryOf),
    more: found.length > MOST_SUMMARIES,
  };
}

function keysAllowedBy({ identity_boundary: boundary }: FederationPack): string[] {
  return [
    ...(boundary.allowed_subject_types ?? []).map((type) => `type:${type}`),
    ...(boundary.allowed_subject_refs ?? []).map((id) => `id:${id}`),
  ];
}

function summaryOf({ id, value, version, heads }: Current<StateRecord>): Summary {
  return {
    subject_ref: id,
    type: value.type,
    status: value.status,
    summary: clipped(value.summary),
    as_of: value.as_of,
    evidence_refs: [version.id, ...citedBy(value).slice(-MOST_EVIDENCE)],
    disputed: heads.length > 1,
  };
}
