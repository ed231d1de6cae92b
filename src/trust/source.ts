import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { hasCode, messageOf } from "../base/errors.ts";
import type { Signer } from "../store/ledger/ledger.ts";
import { everythingCounts, type Judge, type JudgeFor } from "../store/views/judge.ts";
import { isPerson } from "../store/workspace/actor.ts";
import { readSettings, writeSettings } from "../store/workspace/home.ts";
import { type Place, settingsFileOf } from "../store/workspace/place.ts";
import type { Trust, TrustSettings, TrustSource } from "../store/workspace/trust.ts";
import type { Catalogue, Services, Workspace } from "../store/workspace/workspace.ts";
import { PASSKEYS_FILE } from "./files.ts";

// A running server notices a new key or a moved ref within this time.
const FRESH_MS = 1_000;

/** A store's trust and signer. Keys and their code load only once they are needed. */
export function trustAt(
  place: Place,
): Pick<Services, "trust" | "sign" | "passkeySigner" | "judgeFor"> {
  const held = new Map<string, Promise<unknown>>();
  let heldSince = 0;
  function cached<T>(name: string, load: () => Promise<T>): Promise<T> {
    if (performance.now() - heldSince > FRESH_MS) held.clear();
    if (held.size === 0) heldSince = performance.now();
    if (!held.has(name)) held.set(name, load());
    return held.get(name) as Promise<T>;
  }

  const settings = () => cached("settings", () => readTrustSettings(place));
  const signerFor = async (actor: string): Promise<Signer> => {
    const { keyOf, signerWith, throwawaySigner } = await import("./keys.ts");
    try {
      const key = await keyOf(actor);
      // The key may be new, and so unknown to the trust that is held.
      held.delete("{}");
      return signerWith(key);
    } catch (error) {
      if (!hasCode(error, "HOME_READ_ONLY")) throw error;
      // In a sandbox, that is better than lost work.
      console.error(`Signing with a throwaway key, as none can be kept. ${messageOf(error)}`);
      return throwawaySigner();
    }
  };

  const trust: TrustSource = {
    settings,
    refresh: () => held.clear(),
    current: (changes = {}) =>
      cached(JSON.stringify(changes), async () =>
        (await import("./load.ts")).loadTrust(place, { ...(await settings()), ...changes }),
      ),
  };
  return {
    trust,
    passkeySigner: async (call) =>
      isPerson(call.actor) &&
      ((await settings()).ref || existsSync(join(place.root, PASSKEYS_FILE)))
        ? (await import("./passkeys/touch.ts")).passkeySigner(call)
        : undefined,
    judgeFor: (catalogue) => judgeFor(trust, catalogue),
    sign: async (event, isBusy) =>
      (await cached(event.actor, () => signerFor(event.actor)))(event, isBusy),
  };
}

const trustSettings = z.object({
  ref: z.string().optional(),
  requireEnrolled: z.boolean().optional(),
});

export async function readTrustSettings(place: Place): Promise<TrustSettings> {
  return (await readSettings(settingsFileOf(place, "trust"), trustSettings)) ?? {};
}

export async function changeTrustSettings(place: Place, changes: TrustSettings): Promise<void> {
  await writeSettings(settingsFileOf(place, "trust"), {
    ...(await readTrustSettings(place)),
    ...changes,
  });
}

/** What is written here counts as it is, unless enrolled keys or passkeys are required. */
function judgeFor(trust: TrustSource, catalogue: Workspace["catalogue"]): JudgeFor {
  return async (hasArrivals) => {
    const { ref, requireEnrolled } = await trust.settings();
    return hasArrivals || requireEnrolled || (ref && (await trust.current()).passkeys.required)
      ? judgeOf(await trust.current(), await catalogue())
      : everythingCounts;
  };
}

/** Runs `work` on the store as it reads under other settings, such as another pinned ref. */
export async function underTrust<T>(
  workspace: Workspace,
  changes: TrustSettings,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const trust = await workspace.trust.current(changes);
  const source = { ...workspace.trust, current: async () => trust };
  const judge = judgeOf(trust, await workspace.catalogue());
  return workspace.views.under(judge, (views) =>
    views.read((db) => work({ ...workspace, db, views, trust: source })),
  );
}

function judgeOf(trust: Trust, catalogue: Catalogue): Judge {
  const guarded = catalogue.events.filter((type) => "needsAuthority" in type);
  const types = guarded.map(({ type }) => type);
  return {
    types,
    fingerprint: [trust.fingerprint, ...types].join(),
    counts(event) {
      const type = guarded.find((each) => each.type === event.type);
      return !type?.needsAuthority?.(event, catalogue) || trust.counts(event, type.withoutPasskey);
    },
  };
}
