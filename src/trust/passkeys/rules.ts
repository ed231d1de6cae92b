import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { formats } from "../../base/formats.ts";
import { jsonIn } from "../../base/json.ts";
import { eventId } from "../../store/ledger/event.ts";
import { isPasskey } from "../../store/ledger/passkey.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import type { PasskeyRules } from "../../store/workspace/trust.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { ALLOWED_SIGNERS, parseAllowedSigners } from "../allowed-signers.ts";
import { committedFile, localFile, PASSKEYS_FILE, type TrustFile } from "../files.ts";

// Strict, since a misspelt `required` must not read as off.
const passkeysFile = z.strictObject({
  format: z.int().max(formats.passkeys.current),
  project: z.string().regex(/^[\w-]+$/),
  required: z.boolean().default(false),
  earlier: z.array(eventId).default([]),
});
type PasskeysFile = z.output<typeof passkeysFile>;

const NO_RULES: PasskeyRules = { required: false, earlier: [], enrolled: [], warnings: [] };

/** Those of the first of `laterRefs` that requires passkeys, or else those of `ref`. */
export async function committedRules(root: string, ref?: string, laterRefs: string[] = []) {
  for (const later of laterRefs) {
    const rules = await readRules((path) => committedFile(root, later, path));
    if (rules.required) return rules;
  }
  return ref === undefined ? NO_RULES : readRules((path) => committedFile(root, ref, path));
}

/** These say only when to ask for a touch, never what counts. */
export function workingRules(root: string): Promise<PasskeyRules> {
  return readRules((path) => localFile(join(root, path)));
}

/** What a person is asked to sign with. A passkey that is not committed yet may count later. */
export async function passkeysOf({ place, trust }: Workspace, actor: string) {
  const trusted = (await trust.settings()).ref ? (await trust.current()).passkeys : NO_RULES;
  const working = trusted.required ? NO_RULES : await workingRules(place.root);
  const own = [...trusted.enrolled, ...working.enrolled].filter((each) => each.actor === actor);
  return {
    project: trusted.project ?? working.project,
    required: trusted.required || working.required,
    names: [...new Set(own.map(({ did }) => did))],
  };
}

/** Changes the working tree's file. The first change names the project. */
export async function changePasskeysFile(root: string, changes: Partial<PasskeysFile>) {
  const path = join(root, PASSKEYS_FILE);
  const held = await localFile(path);
  const settings = held
    ? (parse(held) ?? fail("INVALID_SETTINGS", faultIn(held), "Mend it, or restore it with git."))
    : passkeysFile.parse({ format: formats.passkeys.current, project: randomUUID() });
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, `${JSON.stringify({ ...settings, ...changes }, null, 2)}\n`);
}

async function readRules(read: (path: string) => Promise<TrustFile | undefined>) {
  const file = await read(PASSKEYS_FILE);
  if (!file) return NO_RULES;
  const settings = parse(file);
  if (!settings) {
    const warning = `${faultIn(file)} No act of a person counts until it can.`;
    return { ...NO_RULES, required: true, warnings: [warning] };
  }
  const { text = "", name = "" } = (await read(ALLOWED_SIGNERS)) ?? {};
  const { enrolments } = parseAllowedSigners(text, name);
  const enrolled = enrolments.filter(({ actor, did }) => isPerson(actor) && isPasskey(did));
  return { ...NO_RULES, ...settings, enrolled };
}

function parse({ text }: TrustFile): PasskeysFile | undefined {
  return passkeysFile.safeParse(jsonIn(text)).data;
}

function faultIn({ name }: TrustFile): string {
  return `${name} is malformed or of a newer format, so it cannot be read.`;
}
