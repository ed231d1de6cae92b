import { shortId } from "../../../base/ids.ts";
import { formatBytes, limits } from "../../../base/limits.ts";
import { compact } from "../../../upkeep/erasure/compact.ts";
import { erase, previewErasure } from "../../../upkeep/erasure/erase.ts";
import type { WayOut } from "../../../upkeep/erasure/ways-out.ts";
import { command, type Declare } from "../command.ts";
import { next, paint, plural } from "../terminal.ts";

const LISTED_EVENTS = 20;
const HAS_LEFT: Record<WayOut, string> = {
  sent: "a sync or an export has taken it along",
  received: "it came from another store",
  model: "a model was given it, or text made from it",
};

export default ((program, session) => {
  command(program, "erase [id]", erase.summary, 'erase 91d0 --path .env -m "Leaked key"')
    .option("--field <name>", "only this field of the event, such as body")
    .option("--path <path>", "only this file of the revision")
    .option(
      "--text <text>",
      "only content that holds this text, anywhere if no id is given; - reads standard input",
    )
    .option("-m, --message <text>", "the reason")
    .action(async (id, { message, text, ...options }) => {
      const wanted = {
        ...options,
        id,
        text: (await session.text(text, limits.documentBytes))?.replace(/\r?\n$/, ""),
      };
      // A repeat under its key finds nothing left to preview.
      if (!session.flags.key || !session.flags.yes) {
        const { erased, sharedWith, copiedIn } = await session.run(previewErasure, wanted);
        const plan = [
          ...listed("These events share it, and lose it too:", sharedWith),
          ...listed("These hold copies, which go with it:", copiedIn),
        ];
        await session.confirm(plan, `Erase ${plural(erased.length, "piece")} of content for good?`);
      }
      session.print(
        await session.run(erase, { ...wanted, message }),
        ({ erasureId, hashes, left }) => [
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
      );
    });

  command(program, "compact", compact.summary, "compact").action(async () => {
    session.print(await session.run(compact, {}), ({ dropped, bytesFreed, backups }) => [
      `Dropped ${plural(dropped, "piece")} of erased content, ${formatBytes(bytesFreed)}.`,
      ...backups.map((file) => paint.warning(`This backup still holds erased content: ${file}`)),
      next("verify"),
    ]);
  });
}) satisfies Declare;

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
