import { plural } from "../../../base/terminal.ts";
import { gate } from "../../../kinds/code/landing/gate.ts";
import { renderAnnotations, renderGated } from "../../../kinds/code/landing/print.ts";
import { command, optional, type Session } from "../../../store/workspace/command.ts";

export default [
  command("gate [range]", gate, {
    example: 'origin/main..HEAD --require-check "npm test"',
    notes: "Exits 1 unless every commit is covered.",
    flags: { requireChecks: "--require-check <name>", from: "--from <remote>" },
    add: {
      from: optional.string("First take the ledger from this remote, as a fresh CI clone must"),
      annotate: optional.boolean("Also mark what is not covered for GitHub Actions"),
    },
    async run(session, { from, annotate: _, ...input }) {
      if (from !== undefined) await pull(session, from);
      return session.run(gate, input);
    },
    print: (gated, { annotate }) => [
      ...renderGated(gated),
      ...(annotate ? renderAnnotations(gated) : []),
    ],
    failed: ({ ok }) => !ok,
  }),
];

/** Which signers count is for `gate` to say, since it reads them from the base of its range. */
async function pull(session: Session, remote: string): Promise<void> {
  const { sync } = await import("../../../teams/sync/sync.ts");
  const done = await session.run(sync, { remote, pull: true });
  session.note(`Received ${plural(done.received, "event")} from ${done.remote}.`);
  for (const { message } of done.problems) session.note(`${message} It was left out.`);
}
