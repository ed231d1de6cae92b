import { fail } from "../../base/errors.ts";
import { hashJson } from "../../base/hash.ts";
import { limits } from "../../base/limits.ts";
import { cutAtWord } from "../../base/text.ts";
import { recordDecision } from "../../review/decide.ts";
import type { Revision } from "../../review/events.ts";
import { loadReview } from "../../review/load.ts";
import { type Proposal, recordRevision } from "../../review/propose.ts";
import { settle } from "../../review/settle.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { describeRequest, type Request, type StateChange } from "./change.ts";
import { STATE } from "./collections.ts";
import { basesOf } from "./compare.ts";
import { Draft } from "./draft.ts";
import { govern, requirementsOf, type Verdict } from "./governance.ts";
import { keepJson } from "./save.ts";
import type { Objection } from "./schema/output.ts";

type Wording = Pick<
  Proposal,
  "title" | "description" | "origin" | "evidence" | "revises" | "new" | "lane"
>;

/** The stamps that differ between two makings of the same change. */
const STAMPS = new Set(["created_at", "updated_at", "as_of"]);

/** Proposes the requests as one atomic change on the current versions, or refuses them all. */
export async function proposeChange(
  action: Action,
  requests: readonly Request[],
  wording: Wording = {},
): Promise<Revision> {
  const draft = new Draft(action);
  for (const request of requests) refuse("INVALID_INPUT", await draft.add(request));
  const verdict = await govern(action, requests, [action.call.actor]);
  refuse("REFUSED_BY_POLICY", verdict.refused);
  return recordDraft(action, draft, verdict, wording);
}

/** Enters the review loop, and leaves it in the same commit where a policy accepts the change. */
export async function recordDraft(
  action: Action,
  draft: Draft,
  { acceptedBy, governedBy }: Verdict,
  wording: Wording,
): Promise<Revision> {
  const { edits, requests } = draft;
  const change = changeOf(action, draft);
  // Whoever decides must see what the policies ask of the evidence.
  const requirements = governedBy
    .filter(({ evidence_requirements }) => evidence_requirements.length > 0)
    .map((policy) => requirementsOf(policy))
    .filter((line) => !wording.description?.includes(line));
  const unstamped = JSON.stringify(requests, (key, value) => (STAMPS.has(key) ? undefined : value));
  const revision = await recordRevision(action, {
    ...wording,
    ...(requirements.length > 0 && {
      description: [wording.description, ...requirements].filter(Boolean).join("\n\n"),
    }),
    kind: STATE,
    objectId: hashJson([JSON.parse(unstamped), edits.map(({ parents }) => parents)]),
    change,
    bases: basesOf(change),
    fallbackTitle: asTitle(requests.map((request) => describeRequest(request).summary).join("; ")),
  });

  // Once a person has a proposal before them, its later revisions are theirs to decide too.
  const isFirst = !loadReview(action.workspace.db, revision.subject);
  const review = settle({ revisions: [revision] });
  if (acceptedBy && isFirst && review) {
    await recordDecision(action, review, revision, { value: "accepted", replaces: [] }, acceptedBy);
  }
  return revision;
}

export function changeOf(action: Action, { edits, requests }: Draft): StateChange {
  return {
    requests: keepJson(action, requests),
    edits: edits.map(({ subject, parents, base, value, journal }) => ({
      subject,
      parents,
      content: {
        body: keepJson(action, value),
        journal: journal.length > 0 ? keepJson(action, journal) : undefined,
        madeFrom: base ? [base] : [],
      },
    })),
  };
}

export function asTitle(text: string): string {
  const line = text.replace(/\s+/g, " ").trim() || "Change state";
  const room = limits.titleCharacters - 1;
  return line.length > room ? `${cutAtWord(line, room)}…` : line;
}

function refuse(code: Uppercase<string>, objections: Objection[]): void {
  if (objections.length === 0) return;
  const hint =
    code === "INVALID_INPUT"
      ? "Correct it and try again."
      : "`countersign policy list` shows the policies.";
  fail(code, objections.map(({ reason }) => reason).join(" "), `Nothing was stored. ${hint}`);
}
