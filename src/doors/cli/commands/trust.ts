import type * as z from "zod";
import { enrollKey, initKey, listKeys, useSshKey } from "../../../trust/key-operations.ts";
import { changeTrust, showTrust } from "../../../trust/trust-operations.ts";
import { command, type Declare } from "../command.ts";
import { renderUnknownSigners } from "../render/trust.ts";
import { type Lines, next, paint, table } from "../terminal.ts";

export default ((program, session) => {
  const key = command(program, "key", "Manage signing keys", "key list");

  command(key, "init", initKey.summary, "key init")
    .option("--new", "replace it with a fresh one")
    .action(async (options) => session.print(await session.run(initKey, options), renderKey));

  command(key, "use-ssh [key]", useSshKey.summary, "key use-ssh ~/.ssh/id_ed25519.pub").action(
    async (given) => session.print(await session.run(useSshKey, { key: given }), renderKey),
  );

  command(key, "list", listKeys.summary, "key list").action(async () => {
    session.print(await session.run(listKeys, {}), ({ keys, enrolled, warnings }) => [
      paint.strong(
        keys.length > 0 ? "Your keys" : "You have no key yet; your first write makes one.",
      ),
      ...table(keys.map(({ actor, did, heldIn }) => [actor, did, paint.faint(`in ${heldIn}`)])),
      `\n${paint.strong(enrolled.length > 0 ? "Enrolled" : "No key is enrolled.")}`,
      ...table(enrolled.map(({ actor, did }) => [actor, did])),
      ...warnings.map(paint.warning),
      next("trust"),
    ]);
  });

  command(key, "enroll [actor] [key]", enrollKey.summary, "key enroll")
    .option("--local", "in your own list, which needs no commit")
    .action(async (actor, given, { local }) => {
      session.print(await session.run(enrollKey, { actor, key: given, local }), (done) => [
        `${done.added ? "Enrolled" : "Already enrolled:"} ${done.actor} in ${done.file}.`,
        !local && "It takes effect once that file is committed on the pinned ref.",
        next(local ? "trust" : "trust pin origin/main"),
      ]);
    });

  const trust = command(program, "trust", showTrust.summary, "trust").action(async () =>
    session.print(await session.run(showTrust, {}), renderTrust),
  );
  const change = async (input: z.input<typeof changeTrust.input>) =>
    session.print(await session.run(changeTrust, input), renderTrust);

  command(trust, "pin <ref>", "Read enrolled keys from this ref", "trust pin origin/main").action(
    (ref) => change({ ref }),
  );
  command(trust, "unpin", "Read no committed keys", "trust unpin").action(() =>
    change({ ref: null }),
  );
  command(
    trust,
    "require-enrolled",
    "Count only what an enrolled person's key signed",
    "trust require-enrolled",
  )
    .option("--off", "also count what is written here, and your own keys")
    .action(({ off }) => change({ requireEnrolled: !off }));
}) satisfies Declare;

function renderKey({ actor, did, sshKey, heldIn }: z.output<typeof initKey.output>): Lines {
  return [
    `${actor} signs with this key, held in ${heldIn === "file" ? "a file" : heldIn}:`,
    `  ${did}`,
    `  ${sshKey}`,
    next("key enroll"),
  ];
}

function renderTrust(state: z.output<typeof showTrust.output>): Lines {
  const actors = Object.entries(state.actors).map(
    ([actor, { name = "", kind = "", actsFor = [] }]) => [
      actor,
      name,
      kind,
      actsFor
        .map(
          ({ person, from, until }) =>
            `for ${person} from ${from}${until ? ` until ${until}` : ""}`,
        )
        .join("; "),
    ],
  );
  return [
    state.ref
      ? `Enrolled keys are read from ${state.ref}.`
      : "No ref is pinned, so no committed key is trusted.",
    state.requireEnrolled
      ? "Only decisions that an enrolled person's key signed count."
      : "Decisions made here count; those from elsewhere need a trusted key.",
    ...table(actors),
    ...renderUnknownSigners(state.unknownSigners),
    ...state.warnings.map(paint.warning),
    next("key list"),
  ];
}
