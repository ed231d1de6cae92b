import * as z from "zod";
import { fail } from "../base/errors.ts";
import { askGit } from "../base/git.ts";
import { isPerson } from "../store/workspace/actor.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import { actorsFile, loadActors } from "./actors.ts";
import { loadEnrolments } from "./load.ts";
import { changeTrustSettings } from "./source.ts";

const NAMED_EVENTS = 1_000;

const unknownSigner = z.object({
  actor: z.string(),
  did: z.string().nullable(),
  events: z.int(),
  needsPasskey: z.literal(true).optional().describe("Enrolling this key would not make them count"),
});

const trustState = z.object({
  ref: z.string().nullable(),
  requireEnrolled: z.boolean(),
  requirePasskey: z.boolean().describe("As the pinned ref has it"),
  unknownSigners: z
    .array(unknownSigner)
    .describe("Who signed what does not count here; no key, where it is unsigned"),
  actors: actorsFile.describe("The delegation map, with the local override applied"),
  warnings: z.array(z.string()),
});

export const showTrust = defineOperation({
  name: "trust",
  summary: "Say whose keys count here, and what waits for a trusted one",
  access: "read",
  input: z.object({}),
  output: trustState,
  run: ({ workspace }) => describeTrust(workspace),
});

export const changeTrust = defineOperation({
  name: "trust.set",
  summary: "Pin the ref that enrolled keys are read from, or require them",
  access: "person",
  local: true,
  input: z.object({
    ref: z.string().min(1).nullable().optional().describe("Null unpins"),
    requireEnrolled: z.boolean().optional(),
  }),
  output: trustState,
  async run({ workspace, report }, input) {
    const { place, trust } = workspace;
    const { ref: pinned, requireEnrolled } = await trust.settings();
    const ref =
      input.ref === null ? undefined : input.ref ? await fullName(place.root, input.ref) : pinned;
    await changeTrustSettings(place, {
      ref,
      requireEnrolled: input.requireEnrolled ?? requireEnrolled,
    });
    trust.refresh();
    await workspace.db.refresh();
    const { enrolments } = await loadEnrolments(place.root, ref);
    if (input.requireEnrolled && !enrolments.some(({ actor }) => isPerson(actor))) {
      report(
        "No person's key is enrolled, so no decision counts until one is: countersign key enroll",
      );
    }
    return describeTrust(workspace);
  },
});

async function describeTrust(workspace: Workspace): Promise<z.output<typeof trustState>> {
  const { ref, requireEnrolled = false } = await workspace.trust.settings();
  const { actors } = await loadActors(workspace.place.root, ref ?? "HEAD");
  const { passkeys, warnings } = await workspace.trust.current();
  return {
    ref: ref ?? null,
    requireEnrolled,
    requirePasskey: passkeys.required,
    unknownSigners: await unknownSigners(workspace),
    actors: Object.fromEntries(actors),
    warnings: [...warnings],
  };
}

export async function unknownSigners({ db, ledger, trust }: Workspace) {
  const current = await trust.current();
  const why = current.passkeys.required && { needsPasskey: true as const };
  const found = new Map<string, z.output<typeof unknownSigner>>();
  for (const { id } of db.all<{ id: string }>(
    "SELECT id FROM events WHERE NOT counts LIMIT ?",
    NAMED_EVENTS,
  )) {
    const event = await ledger.findById(id);
    if (!event) continue;
    const { actor } = event;
    const [did = null] = (await current.provenanceOf(event)).signers;
    const events = (found.get(`${did} ${actor}`)?.events ?? 0) + 1;
    found.set(`${did} ${actor}`, { actor, did, events, ...why });
  }
  return [...found.values()];
}

/** A branch by its full name, so that it is followed and no tag can shadow it; else a commit. */
async function fullName(cwd: string, ref: string): Promise<string> {
  const parse = (...args: string[]) =>
    askGit(["rev-parse", "--quiet", "--verify", ...args], { cwd });
  const name = await parse("--symbolic-full-name", "--end-of-options", ref);
  if (name?.startsWith("refs/")) return name;
  return (
    (await parse("--end-of-options", `${ref}^{commit}`)) ??
    fail(
      "UNKNOWN_REF",
      `git knows no branch or commit "${ref}" here.`,
      "Name a protected branch, such as origin/main.",
    )
  );
}
