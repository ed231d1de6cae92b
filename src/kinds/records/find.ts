import { fail } from "../../base/errors.ts";
import { versionRecorded } from "../../review/versions.ts";
import type { Database } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { addressOf, type Collection, collection, nounOf, subjectOf } from "./collections.ts";
import { readCurrent } from "./read.ts";

const LISTED_BY = {
  record: "state list",
  memory: "fact list",
  action: "state list --collection action",
  persona: "persona list",
  policy: "policy list",
};

/** The subject that an id stands for: as it is, with its collection before it, or as a unique prefix. */
export function findSubject(db: Database, given: string, only?: Collection): string {
  const within = only ? [only] : collection.options;
  const spellings = within.map((name) =>
    given.startsWith(`${name}:`) ? given : subjectOf(name, given),
  );
  const sql = "SELECT 1 FROM events WHERE subject = ? AND type = ? AND counts";
  const exact = spellings.find((subject) => db.get(sql, subject, versionRecorded.type));
  if (exact) return exact;

  // The first and the last match, since all between them may be versions of one subject.
  const end = (prefix: string, order: string) =>
    db.get<{ subject: string }>(
      `SELECT subject FROM events INDEXED BY events_by_subject
       WHERE subject > ?1 AND subject < ?1 || char(1114111) AND counts ORDER BY subject ${order}`,
      prefix,
    )?.subject ?? [];
  const [first, other] = new Set(
    spellings.flatMap((prefix) => ["ASC", "DESC"].flatMap((order) => end(prefix, order))),
  );
  if (first && other) {
    fail(
      "INVALID_INPUT",
      `"${given}" starts more than one id, such as ${addressOf(first).id} and ${addressOf(other).id}.`,
      "Type more of the id.",
    );
  }
  return first ?? notFound(only ?? "record", given);
}

export async function requireCurrent<Name extends Collection>(
  workspace: Workspace,
  name: Name,
  given: string,
) {
  const { id } = addressOf(findSubject(workspace.db, given, name));
  return (await readCurrent(workspace, name, id)) ?? notFound(name, given);
}

function notFound(name: Collection, id: string): never {
  const waiting = name === "record" ? " One that is only proposed is in `countersign inbox`." : "";
  return fail(
    "NOT_FOUND",
    `There is no ${nounOf(name)} "${id}".`,
    `\`countersign ${LISTED_BY[name]}\` lists them.${waiting}`,
  );
}
