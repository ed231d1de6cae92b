import { shortId } from "../../base/ids.ts";
import { type Lines, next, paint, plural, table } from "../../base/terminal.ts";
import { imported } from "../../interop/pointbreak/import.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { command } from "../../store/workspace/command.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import { importFolder } from "./import.ts";
import { renderFindings } from "./print.ts";

export default [
  command("import <folder>", importFolder, {
    example: "../ledger",
    print: (done) =>
      renderPointbreak(done) ?? [
        `Imported ${plural(done.created, "event")}; ${done.existing} here already.`,
        ...renderFindings(done),
        next("inbox"),
      ],
    failed: ({ problems }) => problems.length > 0,
  }),
];

/** Nothing, unless the folder was Pointbreak's. */
export function renderPointbreak(done: ResultOf<typeof importFolder>): Lines | undefined {
  const found = imported.safeParse(done).data;
  if (!found) return undefined;
  const { sourceEvents, validSignatures, unknownTypes, unplaced, vouched, proposals } = found;
  const [only, another] = proposals;
  return [
    `Verified a Pointbreak store: ${plural(sourceEvents, "event")}, ${validSignatures} signed.`,
    `Imported ${plural(proposals.length, "proposal")}: ${plural(done.created, "new event")}, ${done.existing} here already.`,
    only && "Imported revisions hold hunks only, so they cannot expand or land.",
    unknownTypes > 0 && `Kept ${plural(unknownTypes, "record")} of an unknown type.`,
    unplaced > 0 &&
      `Kept ${plural(unplaced, "event")} that no review could take: a task's, a repeat, or one without its revision.`,
    vouched > 0 && `Your key vouches for the decisions and answers in your name: ${vouched}.`,
    ...done.unknownSigners
      .filter(({ did }) => !did)
      .map(({ actor, events }) =>
        paint.warning(
          `The ledger has ${plural(events, "unverified event")} from ${actor}: ${isPerson(actor) ? "a person's decisions and answers count once they import the store themselves" : "only a person decides"}.`,
        ),
      ),
    ...renderFindings({ ...done, unknownSigners: done.unknownSigners.filter(({ did }) => did) }),
    found.offeredSigners.length > 0 &&
      "It allows these signers, who are not enrolled here. Check a key with its owner, then run `countersign key enroll <actor> <key>`:",
    ...table(found.offeredSigners.map(({ actor, did }) => [actor, did])),
    next(only && !another ? `show ${shortId(only)}` : "inbox --all"),
  ];
}
