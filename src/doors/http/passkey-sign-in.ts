import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { fail } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { passkeyNamed } from "../../store/ledger/passkey.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { allGrants, isLive, liveGrant } from "../../teams/tokens/tokens.ts";
import { requestOptions, signerAmong, TOUCH_MS } from "../../trust/passkeys/touch.ts";

/** A passkey says who someone is. What they may do, and for how long, is still their token's. */
export function passkeySignIn({ place, trust }: Workspace) {
  const secret = randomBytes(32);
  const sessions = new Map<string, { grantId: string; actor: string; did: string }>();
  const used = new Set<string>();
  const enrolled = async () => (await trust.current()).passkeys.enrolled;

  // It proves itself, so that asking for one, which anyone can, stores nothing.
  function challengeOf(until: number, nonce: string): string {
    const seal = createHmac("sha256", secret).update(`${until} ${nonce}`).digest("hex");
    return Buffer.from(`${until} ${nonce} ${seal}`).toString("base64url");
  }

  function isOpen(challenge: string): boolean {
    const [until, nonce = ""] = Buffer.from(challenge, "base64url").toString().split(" ");
    const isOurs = sha256(challenge) === sha256(challengeOf(Number(until), nonce));
    return isOurs && Date.now() < Number(until) && !used.has(challenge);
  }

  return {
    options: (site: string) =>
      requestOptions(site, challengeOf(Date.now() + TOUCH_MS, randomUUID())),

    /** Gives a token that lasts until this process ends, at most. */
    async signIn(site: string, challenge: string, credential: unknown): Promise<string> {
      const here = (await enrolled()).filter(({ did }) => passkeyNamed(did)?.site === site);
      const names = here.map(({ did }) => did);
      const signer = await signerAmong(names, challenge, credential);
      const person = here.find(({ did }) => did === signer?.name);
      if (!person || !isOpen(challenge)) {
        const hint = "Sign in with a token, and add the passkey on the Passkeys page.";
        fail("UNAUTHENTICATED", "That passkey is not enrolled here, or took too long.", hint);
      }
      used.add(challenge);
      const grants = (await allGrants(place)).filter(
        (grant) => grant.actor === person.actor && isLive(grant),
      );
      const { id } =
        grants.find(({ role }) => role === "reviewer") ??
        grants[0] ??
        fail(
          "UNAUTHENTICATED",
          `${person.actor} has no token that is still good.`,
          "Ask the server's operator to make one. You need not see it.",
        );
      const token = randomBytes(32).toString("base64url");
      sessions.set(sha256(token), { grantId: id, ...person });
      return token;
    },

    async grantFor(token: string) {
      const session = sessions.get(sha256(token));
      if (!session) return undefined;
      const isEnrolled = (await enrolled()).some(
        ({ actor, did }) => actor === session.actor && did === session.did,
      );
      return isEnrolled ? liveGrant(place, session.grantId) : undefined;
    },
  };
}
