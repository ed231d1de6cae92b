import { appendFile, mkdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { fail } from "../base/errors.ts";
import { isPasskey } from "../store/ledger/passkey.ts";
import { isPerson } from "../store/workspace/actor.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import {
  ALLOWED_SIGNERS,
  actorNamed,
  lineFor,
  parseAllowedSigners,
  parseKey,
} from "./allowed-signers.ts";
import { localFile } from "./files.ts";
import { keyOf, type OwnKey, ownKeys, replaceKey } from "./keys.ts";
import { loadEnrolments, localSignersFile } from "./load.ts";
import { changePasskeysFile } from "./passkeys/rules.ts";
import { agentKeys, sshKeyOf } from "./ssh.ts";

const key = z.object({
  actor: z.string(),
  did: z.string(),
  sshKey: z.string().describe("The same public key, as OpenSSH writes it"),
  heldIn: z.enum(["file", "ssh-agent"]),
});

export const initKey = defineOperation({
  name: "key.init",
  summary: "Show your signing key, making it if there is none",
  access: "write",
  local: true,
  input: z.object({ new: z.boolean().default(false).describe("Replace it with a fresh one") }),
  output: key,
  async run({ actor, workspace }, input) {
    const own = await (input.new ? replaceKey(actor) : keyOf(actor));
    workspace.trust.refresh();
    return describeKey(own);
  },
});

export const useSshKey = defineOperation({
  name: "key.use-ssh",
  summary: "Sign with an Ed25519 key that stays in ssh-agent",
  access: "person",
  local: true,
  input: z.object({
    key: z
      .string()
      .optional()
      .describe("A .pub file or its text; not needed where the agent holds one key"),
  }),
  output: key,
  async run({ actor, workspace, cwd }, input) {
    const wanted = input.key && (await readKey(cwd, input.key));
    const [did, other] = (await agentKeys()).filter((held) => !wanted || held === wanted);
    if (!did)
      fail(
        "NOT_FOUND",
        "ssh-agent holds no such Ed25519 key.",
        "Add it with `ssh-add`, and try again.",
      );
    if (other)
      fail("INVALID_INPUT", "ssh-agent holds several Ed25519 keys.", "Name the .pub file of one.");
    const own = await replaceKey(actor, did);
    workspace.trust.refresh();
    return describeKey(own);
  },
});

export const listKeys = defineOperation({
  name: "key.list",
  summary: "List your own keys, and the keys that are enrolled",
  access: "read",
  local: true,
  input: z.object({}),
  output: z.object({
    keys: z.array(key.extend({ enrolled: z.boolean() })),
    enrolled: z.array(z.object({ actor: z.string(), did: z.string() })),
    warnings: z.array(z.string()),
  }),
  async run({ workspace: { place, trust } }) {
    const { enrolments, warnings } = await loadEnrolments(place.root, (await trust.settings()).ref);
    const keys = (await ownKeys()).map((own) => ({
      ...describeKey(own),
      enrolled: enrolments.some(({ actor, did }) => actor === own.actor && did === own.did),
    }));
    return { keys, enrolled: enrolments, warnings };
  },
});

export const enrollKey = defineOperation({
  name: "key.enroll",
  summary: "Add a key to the allowed signers",
  access: "person",
  local: true,
  input: z.object({
    actor: z
      .string()
      .regex(/^[^\p{C}",]+$/u, "cannot hold commas, quotes or control characters")
      .optional()
      .describe("By default, you"),
    key: z
      .string()
      .optional()
      .describe("A did:key, a passkey, an ssh-ed25519 key or a .pub file; by default, their own"),
    local: z.boolean().default(false).describe("In your own list, which needs no commit"),
  }),
  output: z.object({ actor: z.string(), did: z.string(), file: z.string(), added: z.boolean() }),
  async run({ workspace, cwd, ...call }, input) {
    const actor = actorNamed(input.actor ?? call.actor);
    const did = input.key ? await readKey(cwd, input.key) : await ownDid(actor, call.actor);
    if (isPasskey(did)) {
      if (input.local || !isPerson(actor)) {
        const hint = "Name the person, leave out --local, and commit the change.";
        fail("INVALID_INPUT", "A passkey counts only for a person, from the project's list.", hint);
      }
      await changePasskeysFile(workspace.place.root, {});
    }
    const file = input.local ? localSignersFile() : join(workspace.place.root, ALLOWED_SIGNERS);
    const text = (await localFile(file))?.text ?? "";
    const added = !parseAllowedSigners(text, file).enrolments.some(
      (each) => each.actor === actor && each.did === did,
    );
    if (added) {
      await mkdir(dirname(file), { recursive: true, mode: input.local ? 0o700 : undefined });
      await appendFile(
        file,
        `${text === "" || text.endsWith("\n") ? "" : "\n"}${lineFor({ actor, did })}\n`,
      );
    }
    workspace.trust.refresh();
    return { actor, did, file: input.local ? file : ALLOWED_SIGNERS, added };
  },
});

function describeKey({ actor, did, seed }: OwnKey): z.output<typeof key> {
  return { actor, did, sshKey: sshKeyOf(did), heldIn: seed ? "file" : "ssh-agent" };
}

async function ownDid(actor: string, caller: string): Promise<string> {
  const own =
    actor === caller ? await keyOf(actor) : (await ownKeys()).find((each) => each.actor === actor);
  return (
    own?.did ??
    fail(
      "NOT_FOUND",
      `This machine has no key of ${actor}.`,
      "Give their key too; `countersign key init` shows it to them.",
    )
  );
}

async function readKey(cwd: string, given: string): Promise<string> {
  return (
    parseKey(given) ??
    parseKey((await localFile(resolve(cwd, given)))?.text ?? "") ??
    fail(
      "INVALID_INPUT",
      "That is not an Ed25519 public key.",
      "Give a did:key, a passkey, an `ssh-ed25519 …` line, or a .pub file that holds one.",
    )
  );
}
