import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { canonicalJson } from "../../base/json.ts";
import { describeProposed } from "../../review/propose.ts";
import { proposed } from "../../review/schema.ts";
import { isAcceptance } from "../../review/settle.ts";
import { act } from "../../store/workspace/action.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import type { Request, StateChange } from "./change.ts";
import { findStateProposal, proposalInput } from "./changes.ts";
import { subjectOf } from "./collections.ts";
import { valueOn } from "./compare.ts";
import { proposeChange } from "./propose.ts";
import { readCurrent } from "./read.ts";

export const refresh = defineOperation({
  name: "state.refresh",
  summary: "Make an overtaken proposal again on the current versions, as a new revision",
  access: "write",
  input: proposalInput,
  output: proposed,
  async run(call, { proposal }) {
    const { workspace } = call;
    const outcome = await act(call, async (action) => {
      const { review, revision, change } = await findStateProposal(workspace, proposal);
      if (isAcceptance(review.status)) {
        fail(
          "ALREADY_DECIDED",
          `${shortId(review.id)} is accepted.`,
          "Propose any further change anew.",
        );
      }
      const earlier: Request[] = JSON.parse(
        (await workspace.ledger.bytes(change.requests)).toString(),
      );
      const requests = await Promise.all(
        earlier.map((request) => onCurrent(workspace, change, request)),
      );
      const origin = (await workspace.ledger.text(revision.payload.origin)) ?? undefined;
      return proposeChange(action, requests, {
        revises: review.id,
        evidence: revision.payload.evidence,
        origin,
      });
    });
    return describeProposed(workspace, outcome);
  },
});

async function onCurrent(
  workspace: Workspace,
  { edits }: StateChange,
  request: Request,
): Promise<Request> {
  if (!("entry" in request)) return request;
  const { state_object_id: id, state_patch } = request.entry;
  const edit = edits.find(({ subject }) => subject === subjectOf("record", id));
  const base = await valueOn(workspace, edit?.parents ?? []);
  const current = await readCurrent(workspace, "record", id);
  const fields = Object.entries(state_patch).map(([field, wanted]) => [
    field,
    keepingOthers(base?.[field] ?? [], wanted, current?.value[field]),
  ]);
  return { ...request, entry: { ...request.entry, state_patch: Object.fromEntries(fields) } };
}

/** A patch replaces a list whole, which would undo what others have added to it or taken from it since. */
function keepingOthers(base: unknown, wanted: unknown, current: unknown): unknown {
  if (!Array.isArray(base) || !Array.isArray(wanted) || !Array.isArray(current)) return wanted;
  const notIn = (list: unknown[]) => {
    const held = new Set(list.map(canonicalJson));
    return (item: unknown) => !held.has(canonicalJson(item));
  };
  const takenSince = base.filter(notIn(current));
  const addedSince = current.filter(notIn(base));
  return [...wanted.filter(notIn(takenSince)), ...addedSince.filter(notIn(wanted))];
}
