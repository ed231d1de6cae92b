import * as z from "zod";
import { type Lines, next, paint, plural, table } from "../base/terminal.ts";
import { command, group, optional } from "../store/workspace/command.ts";
import type { ResultOf } from "../store/workspace/operation.ts";
import { enrollKey, initKey, listKeys, useSshKey } from "./key-operations.ts";
import { requirePasskey } from "./passkeys/operations.ts";
import { renderUnknownSigners } from "./print.ts";
import { changeTrust, showTrust } from "./trust-operations.ts";

export default [
  group("key", "Manage signing keys"),

  command("key list", listKeys, {
    print: ({ keys, enrolled, warnings }) => [
      paint.strong(
        keys.length > 0 ? "Your keys" : "You have no key yet; your first write makes one.",
      ),
      ...table(keys.map(({ actor, did, heldIn }) => [actor, did, paint.faint(`in ${heldIn}`)])),
      `\n${paint.strong(enrolled.length > 0 ? "Enrolled" : "No key is enrolled.")}`,
      ...table(enrolled.map(({ actor, did }) => [actor, did])),
      ...warnings.map(paint.warning),
      next("trust"),
    ],
  }),
  command("key init", initKey, { print: renderKey }),
  command("key use-ssh [key]", useSshKey, { example: "~/.ssh/id_ed25519.pub", print: renderKey }),
  command("key enroll [actor] [key]", enrollKey, {
    print: ({ added, actor, file }, { local }) => [
      `${added ? "Enrolled" : "Already enrolled:"} ${actor} in ${file}.`,
      !local && "It takes effect once that file is committed on the pinned ref.",
      next(local ? "trust" : "trust pin origin/main"),
    ],
  }),

  command("trust", showTrust, { print: renderTrust }),
  command("trust pin <ref>", changeTrust, {
    summary: "Read enrolled keys from this ref",
    example: "origin/main",
    omit: ["requireEnrolled"],
    add: { ref: z.string() },
    run: (session, input) => session.run(changeTrust, input),
    print: renderTrust,
  }),
  command("trust unpin", changeTrust, {
    summary: "Read no committed keys",
    omit: ["ref", "requireEnrolled"],
    run: (session) => session.run(changeTrust, { ref: null }),
    print: renderTrust,
  }),
  command("trust require-enrolled", changeTrust, {
    summary: "Count only what an enrolled person's key signed",
    omit: ["ref", "requireEnrolled"],
    add: { off: optional.boolean("Also count what is written here, and your own keys") },
    run: (session, { off }) => session.run(changeTrust, { requireEnrolled: !off }),
    print: renderTrust,
  }),
  command("trust require-passkey", requirePasskey, {
    notes: "Sync first: it lists the acts that count now, and those go on counting.",
    print: ({ file, required, earlier }) => [
      required
        ? `${file} requires a passkey, and lists ${plural(earlier, "earlier act")} to count without one.`
        : `${file} requires no passkey.`,
      "It takes effect once that file is committed on the ref that you pin, such as origin/main.",
      next("trust pin <ref>"),
    ],
  }),
];

function renderKey({ actor, did, sshKey, heldIn }: ResultOf<typeof initKey>): Lines {
  return [
    `${actor} signs with this key, held in ${heldIn === "file" ? "a file" : heldIn}:`,
    `  ${did}`,
    `  ${sshKey}`,
    next("key enroll"),
  ];
}

function renderTrust(state: ResultOf<typeof showTrust>): Lines {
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
    state.requirePasskey
      ? "Only decisions that an enrolled passkey signed count."
      : state.requireEnrolled
        ? "Only decisions that an enrolled person's key signed count."
        : "Decisions made here count; those from elsewhere need a trusted key.",
    ...table(actors),
    ...renderUnknownSigners(state.unknownSigners),
    ...state.warnings.map(paint.warning),
    next("key list"),
  ];
}
