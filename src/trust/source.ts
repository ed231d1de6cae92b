import { hasCode, messageOf } from "../base/errors.ts";
import type { Signer } from "../store/ledger/ledger.ts";
import type { Place } from "../store/workspace/place.ts";
import type { TrustSource } from "../store/workspace/trust.ts";
import { readTrustSettings } from "./settings.ts";

// A running server notices a new key or a moved ref within this time.
const FRESH_MS = 1_000;

/** A store's trust and signer. Keys and their code load only once they are needed. */
export function trustAt(place: Place): { trust: TrustSource; sign: Signer } {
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
    const { keyOf, signerWith } = await import("./keys.ts");
    try {
      const key = await keyOf(actor);
      // The key may be new, and so unknown to the trust that is held.
      held.delete("{}");
      return signerWith(key);
    } catch (error) {
      if (!hasCode(error, "HOME_READ_ONLY")) throw error;
      // In a sandbox, unsigned work is better than lost work.
      console.error(`Writing unsigned, as no key can be made. ${messageOf(error)}`);
      return async () => [];
    }
  };

  return {
    sign: async (event, isBusy) =>
      (await cached(event.actor, () => signerFor(event.actor)))(event, isBusy),
    trust: {
      settings,
      refresh: () => held.clear(),
      current: (changes = {}) =>
        cached(JSON.stringify(changes), async () =>
          (await import("./load.ts")).loadTrust(place, { ...(await settings()), ...changes }),
        ),
    },
  };
}
