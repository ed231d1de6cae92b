import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { stringsIn } from "../../base/json.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import type { Action, SubjectKind } from "../../store/workspace/workspace.ts";
import { type Request, type StateChange, stateChange } from "./change.ts";
import { addressOf, headlineOf, STATE, type StateContent, stateContent } from "./collections.ts";
import { changedFields, linesOf, movedIn, patchOf, type Sides, sidesOf } from "./compare.ts";
import { govern } from "./governance.ts";
import type { Fields } from "./schema/fields.ts";
import { citationsIn, privateTo } from "./schema/memory.ts";

const UNWRITTEN =
  /^(id|type|scope|as_of|layer|memory_key|memory_type|state_traits|promotion_status|latest_journal_entry_id|(evidence|agent|supersedes|superseded_by)_refs?|\w+_at|\w+_famil(y|ies))$/;

export const stateKind: SubjectKind<StateChange, StateContent> = {
  name: STATE,
  steps: { read: "state changes", reviseTool: "propose_edit (for a fact, remember)" },
  change: stateChange,

  async diff({ workspace }, change) {
    return Buffer.from((await sidesOf(workspace, change)).map(patchOf).join(""));
  },

  /** The id of a record stands where a file's path would. */
  async locate({ workspace }, change, { path, side = "after" }) {
    const edits = await sidesOf(workspace, change);
    const edit = edits.find(({ id }) => (path === undefined ? edits.length === 1 : id === path));
    if (edit) return { path: edit.id, side, text: linesOf(edit[side]) };
    return fail(
      "INVALID_INPUT",
      path === undefined
        ? "This proposal changes several things."
        : `This proposal does not change ${path}.`,
      `Give --file one of: ${edits.map(({ id }) => id).join(", ")}.`,
    );
  },

  async searchText(workspace, change) {
    const edits = await sidesOf(workspace, change);
    return wordsOf([edits.map(changedIn), edits.map(({ id }) => id)]);
  },

  /** A fact that it retires is not what it says. */
  async gist(workspace, change) {
    const edits = (await sidesOf(workspace, change)).filter(
      ({ after }) => !after?.superseded_by_ref,
    );
    const citations = edits.flatMap(({ after }) => citationsIn(after));
    const said = (edit: Sides) =>
      edit.collection === "memory" ? [edit.after?.summary, edit.after?.content] : changedIn(edit);
    return {
      text: wordsOf(edits.map(said)),
      paths: citations.map(({ path }) => path),
      cited: citations.map(({ quote }) => quote).join("\n"),
    };
  },

  versions: {
    content: stateContent,
    async apply(action, change, proposalId) {
      if (isPerson(action.call.actor)) await requirePermitted(action, change);
      requireUnmoved(action, change, proposalId);
      return stateChange.parse(change).edits;
    },
    isPrivate: async ({ ledger }, { body }) => privateTo(await ledger.json(body)) !== undefined,
    async text({ ledger }, { body, journal }) {
      const value = await ledger.json<Fields>(body);
      const entries = (await ledger.findJson<Fields[]>(journal)) ?? [];
      const reasons = entries.map((entry) => entry.interpretation);
      return wordsOf([headlineOf(value), value, reasons, value.id]);
    },
  },
};

/** The review loop checks this too, but its hint does not mention `state refresh`. */
function requireUnmoved({ workspace }: Action, change: StateChange, proposalId: string) {
  const moved = movedIn(workspace.db, change);
  if (moved.length === 0) return;
  fail(
    "STALE_BASE",
    `${moved.map((subject) => addressOf(subject).id).join(" and ")} changed after this was proposed.`,
    `Nothing was changed. \`countersign state refresh ${shortId(proposalId)}\` makes it again on the current version, for you to read and decide.`,
  );
}

/** Policies may have changed while the proposal waited. */
async function requirePermitted(action: Action, change: StateChange): Promise<void> {
  const { actor } = action.call;
  const requests = (await action.workspace.ledger.findJson<Request[]>(change.requests)) ?? [];
  const { governedBy } = await govern(action, requests, [actor]);
  for (const { id, risk, approver_refs } of governedBy) {
    const approvers = approver_refs.filter(isPerson);
    if (risk === "forbidden") {
      fail(
        "REFUSED_BY_POLICY",
        `Policy ${id} forbids this.`,
        "Reject the proposal, or change the policy first.",
      );
    }
    if (approvers.length > 0 && !approvers.includes(actor)) {
      fail(
        "REFUSED_BY_POLICY",
        `Policy ${id} leaves this to ${approvers.join(" or ")}.`,
        "Ask them to accept it.",
      );
    }
  }
}

/** What someone wrote, each text once: no ids, times, refs or words from a fixed list. */
function wordsOf(value: unknown): string {
  const written = [...stringsIn(value)].filter(([field]) => !UNWRITTEN.test(field));
  return [...new Set(written.map(([, text]) => text))].join("\n");
}

function changedIn(sides: Sides) {
  return Object.fromEntries(changedFields(sides).map(({ field, after }) => [field, after]));
}
