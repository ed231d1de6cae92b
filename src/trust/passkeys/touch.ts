import type { PublicKeyCredentialRequestOptionsJSON } from "@simplewebauthn/server";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { Event } from "../../store/ledger/event.ts";
import {
  assertion,
  batchOf,
  domainOf,
  isAssertedBy,
  passkeyNamed,
} from "../../store/ledger/passkey.ts";
import type { PasskeyPrompt, PasskeySigner } from "../../store/workspace/trust.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { passkeysOf } from "./rules.ts";

export const TOUCH_MS = 5 * 60_000;

const credential = z.object({ id: z.string(), response: assertion });

/** What one request has signed, by event id. A write that starts over asks no second time. */
const signedIn = new WeakMap<PasskeyPrompt, Promise<Map<string, string>>>();

export async function passkeySigner(call: Call): Promise<PasskeySigner | undefined> {
  const { workspace, actor, passkeyPrompt: prompt } = call;
  const { project, required, names } = await passkeysOf(workspace, actor);
  const usable = names.filter((name) => passkeyNamed(name)?.site === prompt?.site);
  if (!required && (usable.length === 0 || prompt?.onlyIfRequired)) return undefined;

  const catalogue = await workspace.catalogue();
  const needsTouch = (event: Event) => {
    const type = catalogue.events.find((each) => each.type === event.type);
    return (
      event.actor === actor && !type?.withoutPasskey && type?.needsAuthority?.(event, catalogue)
    );
  };

  async function ask(events: readonly Event[]) {
    if (!prompt || !project || usable.length === 0) return refuseUnsigned(call);
    const batch = batchOf(project, events);
    const answer = await prompt.ask(requestOptions(prompt.site, batch.challenge, usable), events);
    if (!answer) fail("CANCELLED", "No passkey signed it.", "Nothing was recorded.");
    const { name, response } =
      (await signerAmong(usable, batch.challenge, answer)) ??
      fail(
        "PASSKEY_INVALID",
        "The passkey's signature does not verify.",
        "Nothing was recorded. Use an enrolled passkey that asks for your PIN, fingerprint or face.",
      );
    await call.reauthenticate?.();
    return batch.signatures(name, response);
  }

  return async (events) => {
    const held = (await (prompt && signedIn.get(prompt))) ?? new Map<string, string>();
    if (!events.some((event) => needsTouch(event) && !held.has(event.id))) return held;
    const signing = ask(events).then((signatures) => new Map([...held, ...signatures]));
    if (prompt) signedIn.set(prompt, signing);
    return signing;
  };
}

/** With no names, the browser offers each passkey that it has for the site. */
export function requestOptions(
  site: string,
  challenge: string,
  names: readonly string[] = [],
): PublicKeyCredentialRequestOptionsJSON {
  const passkeys = names.flatMap((name) => passkeyNamed(name) ?? []);
  return {
    challenge,
    rpId: domainOf(site),
    allowCredentials: passkeys.map(({ id }) => ({ id, type: "public-key" })),
    userVerification: "required",
    timeout: TOUCH_MS,
  };
}

/** The one of `names` that made a browser's answer to `challenge`. */
export async function signerAmong(names: readonly string[], challenge: string, answer: unknown) {
  const { id, response } = credential.safeParse(answer).data ?? {};
  if (!response) return undefined;
  for (const name of names.filter((each) => passkeyNamed(each)?.id === id)) {
    if (await isAssertedBy(name, challenge, response)) return { name, response };
  }
  return undefined;
}

function refuseUnsigned({ actor, passkeyPrompt }: Call): never {
  return fail(
    "PASSKEY_REQUIRED",
    passkeyPrompt
      ? `This project requires a passkey, and has enrolled none of ${actor} for ${passkeyPrompt.site}.`
      : "This project requires a passkey, which only the workbench and the command line can ask for.",
    passkeyPrompt
      ? "Nothing was recorded. Add one on the workbench's Passkeys page, and have that commit merged."
      : "Nothing was recorded. Do it in one of those.",
  );
}
