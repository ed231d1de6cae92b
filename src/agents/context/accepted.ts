import { stringsIn } from "../../base/json.ts";
import {
  type StateContent,
  type StateVersion,
  subjectOf,
  type Values,
} from "../../kinds/records/collections.ts";
import { type Current, readVersion } from "../../kinds/records/read.ts";
import { loadReview } from "../../review/load.ts";
import { headsOf, versionRecorded, versionsView } from "../../review/versions.ts";
import { eventById } from "../../store/views/events.ts";
import type { Database, View } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { type Card, shelf } from "./shelf.ts";

/** What records and remembered facts have in common, as things that were accepted. */

const INDEXED_CHARACTERS = 20_000;
const MOST_EVIDENCE = 3;

type Described = Pick<Card, "keys"> & { words: unknown };

export function acceptedShelf<Name extends "record" | "memory">(
  workspace: Workspace,
  collection: Name,
  describe: (value: Values[Name], version: StateVersion, db: Database) => Described | undefined,
  name = `context_${collection}`,
): View {
  const prefix = subjectOf(collection, "");
  return shelf(workspace, {
    name,
    types: [versionRecorded.type],
    reads: [versionsView],
    subjectsOf: (events) =>
      events.map(({ subject }) => subject).filter((id) => id.startsWith(prefix)),
    async cardOf(db, subject) {
      const head = headsOf<StateContent>(db, subject).findLast(({ payload }) => payload.content);
      const current = await readVersion<Values[Name]>(workspace.ledger, head);
      const card = current && describe(current.value, current.version, db);
      if (!card) return undefined;
      const text = Array.from(stringsIn(card.words), ([, words]) => words).join("\n");
      return {
        position: eventById(db, current.version.id)?.position ?? 0,
        text: text.slice(0, INDEXED_CHARACTERS),
        keys: card.keys,
      };
    },
  });
}

export function sourceOf({ id, version, body }: Current<unknown>) {
  return { madeFrom: [body], watermarks: [`${id}@${version.id}`], version };
}

export function provenanceOf(
  db: Database,
  { id, version, heads }: Current<unknown>,
  refs: string[],
) {
  const { judgment, evidence } = version.payload;
  const review = judgment && loadReview(db, judgment.proposal);
  const cited = refs.length > 0 ? refs : evidence;
  return {
    id,
    accepted_by: judgment && eventById(db, judgment.decision)?.actor,
    evidence_refs: cited.slice(-MOST_EVIDENCE),
    disputed: heads.length > 1 || review?.status === "ambiguous" || undefined,
  };
}
