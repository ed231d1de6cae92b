import { shortId } from "../../base/ids.ts";
import { formatBytes } from "../../base/limits.ts";
import { next, paint, plural } from "../../base/terminal.ts";
import { command } from "../../store/workspace/command.ts";
import { compact } from "./compact.ts";
import { erase, previewErasure } from "./erase.ts";
import type { Exposure } from "./exposure.ts";

const LISTED_EVENTS = 20;

const HAS_LEFT: Record<Exposure, string> = {
  sent: "a sync or an export has taken it along",
  received: "it came from another store",
  model: "a model was given it, or text made from it",
};

export default [
  command("erase [id]", erase, {
    example: '91d0 --path .env -m "Leaked key"',
    stdin: ["text"],
    async run(session, { message, text, ...input }) {
      const wanted = { ...input, text: text?.replace(/\r?\n$/, "") };
      // A repeat under its key finds nothing left to preview.
      if (!session.flags.key || !session.flags.yes) {
        const { erased, sharedWith, copiedIn } = await session.run(previewErasure, wanted);
        const plan = [
          ...listed("These events share it, and lose it too:", sharedWith),
          ...listed("These hold copies, which go with it:", copiedIn),
        ];
        await session.confirm(plan, `Erase ${plural(erased.length, "piece")} of content for good?`);
      }
      return session.run(erase, { ...wanted, message });
    },
    print: ({ erasureId, hashes, left }) => [
      `Removed ${plural(hashes.length, "piece")} of content (erasure ${shortId(erasureId)}). It is still on disk.`,
      ...(left.length > 0
        ? [
            paint.warning(
              `The text has already left this store: ${left.map((way) => HAS_LEFT[way]).join("; ")}.`,
            ),
            paint.warning("A secret in it needs revoking. Sync to pass the erasure on."),
          ]
        : ["If it is a secret, revoke it all the same."]),
      next("compact"),
    ],
  }),

  command("compact", compact, {
    print: ({ dropped, bytesFreed, backups }) => [
      `Dropped ${plural(dropped, "piece")} of erased content, ${formatBytes(bytesFreed)}.`,
      ...backups.map((file) => paint.warning(`This copy still holds erased content: ${file}`)),
      next("verify"),
    ],
  }),
];

function listed(
  heading: string,
  events: { id: string; type: string; subject: string }[],
): string[] {
  if (events.length === 0) return [];
  const lines = events
    .slice(0, LISTED_EVENTS)
    .map(({ id, type, subject }) => `  ${shortId(id)}  ${type} of ${shortId(subject)}`);
  return [
    heading,
    ...lines,
    ...(events.length > lines.length ? [`  and ${events.length - lines.length} more`] : []),
  ];
}
