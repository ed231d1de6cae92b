import { fail } from "../../../../base/errors.ts";
import { shortId } from "../../../../base/ids.ts";
import type { Output } from "../../../operations/registry.ts";
import type { Session } from "../../session.ts";
import { plural } from "../../terminal.ts";

type Merge = Output<"doc.merge">;

const commandFor = ({ proposalId, documentId }: Merge) =>
  `countersign doc merge ${shortId(proposalId ?? documentId)}`;

export function printMerge(session: Session, merge: Merge): void {
  session.printExact(merge.body, merge, ({ body }) => [body]);
  const of = [merge.base, merge.joins].map(shortId).join(" ");
  const title = merge.titles.length > 1 ? " --title <title>" : "";
  session.note(
    `It marks ${plural(merge.collisions, "collision")}. Edit it, then: ${commandFor(merge)} --of ${of} --file <file>${title}`,
  );
}

/** A text that was merged earlier lacks whatever has arrived since, and would drop it. */
export function requireSameSides(merge: Merge, of: string[] = []): void {
  const hint = `\`${commandFor(merge)} --print\` gives the text to edit, and the command that stores it.`;
  if (of.length !== 2) fail("INVALID_INPUT", "--file needs the two ids of --of.", hint);
  if ([merge.base, merge.joins].every((id) => of.some((given) => id.startsWith(given)))) return;
  fail("STALE_BASE", "Another version has arrived since that text was printed.", hint);
}
