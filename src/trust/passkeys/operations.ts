import type { RegistrationResponseJSON } from "@simplewebauthn/server";
import * as z from "zod";
import { fail, messageOf } from "../../base/errors.ts";
import { domainOf, nameOfPasskey, passkeyNamed, siteOf } from "../../store/ledger/passkey.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { PASSKEYS_FILE } from "../files.ts";
import { enrollKey } from "../key-operations.ts";
import { passkeyOn } from "../load.ts";
import { changePasskeysFile, passkeysOf, workingRules } from "./rules.ts";

const passkeyName = z.string().refine(passkeyNamed, "is not the name of a passkey");

export const listPasskeys = defineOperation({
  name: "passkey.list",
  summary: "List your passkeys in this project, and say whether it requires one",
  access: "read",
  input: z.object({}),
  output: z.object({
    ref: z.string().nullable().describe("The pinned ref"),
    required: z.boolean(),
    passkeys: z.array(
      z.object({
        id: z.string(),
        site: z.string(),
        committed: z.boolean().describe("It is enrolled on the pinned ref"),
      }),
    ),
  }),
  async run({ workspace, actor }) {
    const { required, names } = await passkeysOf(workspace, actor);
    const { enrolled } = (await workspace.trust.current()).passkeys;
    const passkeys = names.flatMap((name) => {
      const passkey = passkeyNamed(name);
      const committed = enrolled.some((each) => each.actor === actor && each.did === name);
      return passkey ? { id: passkey.id, site: passkey.site, committed } : [];
    });
    return { ref: (await workspace.trust.settings()).ref ?? null, required, passkeys };
  },
});

/** It stores nothing, and only a commit grants anything, so the page may choose the challenge. */
export const registerPasskey = defineOperation({
  name: "passkey.register",
  summary: "Check a passkey that a browser has made, and give its name as a signer",
  access: "person",
  input: z.object({
    origin: z.url(),
    challenge: z.base64url(),
    credential: z.unknown().describe("WebAuthn's RegistrationResponseJSON"),
  }),
  output: z.object({ key: z.string() }),
  async run(_, { origin, challenge, credential }) {
    const { verifyRegistrationResponse } = await import("@simplewebauthn/server");
    const site = siteOf(origin);
    const { registrationInfo } = await verifyRegistrationResponse({
      response: credential as RegistrationResponseJSON,
      expectedChallenge: challenge,
      expectedOrigin: origin,
      expectedRPID: domainOf(site),
      requireUserVerification: true,
    }).catch((error: unknown) => refusePasskey(messageOf(error)));
    const { id, publicKey } = registrationInfo?.credential ?? refusePasskey("it does not verify");
    const key = nameOfPasskey({
      id,
      publicKey: Buffer.from(publicKey).toString("base64url"),
      site,
    });
    return passkeyNamed(key) ? { key } : refusePasskey(`${site} is neither localhost nor https`);
  },
});

export const enrollPasskey = defineOperation({
  name: "passkey.enroll",
  summary: "Add a passkey of yours to the allowed signers",
  access: "person",
  usesFiles: true,
  input: z.object({ key: passkeyName }),
  output: enrollKey.output,
  run: (call, { key }) => enrollKey.run(call, { key, local: false }),
});

export const requirePasskey = defineOperation({
  name: "passkey.require",
  summary: "Count a person's acts only with their passkey's signature",
  access: "person",
  local: true,
  input: z.object({ off: z.boolean().default(false).describe("Lift the requirement") }),
  output: z.object({
    file: z.string(),
    required: z.boolean(),
    earlier: z.int().describe("How many earlier acts go on counting without one"),
  }),
  async run({ workspace }, { off }) {
    const earlier = off ? [] : await actsWithoutPasskey(workspace);
    await changePasskeysFile(workspace.place.root, { required: !off, earlier });
    return { file: PASSKEYS_FILE, required: !off, earlier: earlier.length };
  },
});

/** Anyone can backdate an event, so what came before the requirement is listed by id. */
async function actsWithoutPasskey(workspace: Workspace): Promise<string[]> {
  const rules = await workingRules(workspace.place.root);
  if (rules.enrolled.length === 0) {
    fail(
      "PASSKEY_REQUIRED",
      rules.warnings[0] ?? "No passkey is enrolled, so nobody could decide anything.",
      "Run `countersign open`, and add one on the Passkeys page.",
    );
  }
  const catalogue = await workspace.catalogue();
  const ids = new Set(rules.earlier);
  for (const type of catalogue.events.filter(
    (each) => each.needsAuthority && !each.withoutPasskey,
  )) {
    const counted = "SELECT id FROM events WHERE type = ? AND counts";
    for (const { id } of workspace.db.all<{ id: string }>(counted, type.type)) {
      const event = await workspace.ledger.findById(id);
      if (!event || !type.needsAuthority?.(event, catalogue)) continue;
      if ((await passkeyOn(event, rules)) !== "valid") ids.add(id);
    }
  }
  return [...ids].sort();
}

function refusePasskey(cause: string): never {
  return fail(
    "PASSKEY_INVALID",
    `That passkey cannot be used: ${cause}.`,
    "Use a device that asks for your PIN, fingerprint or face.",
  );
}
