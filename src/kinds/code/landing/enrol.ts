import { decisionMade } from "../../../review/events.ts";
import { isAcceptance } from "../../../review/settle.ts";
import { eventsOf } from "../../../store/views/events.ts";
import { isPerson } from "../../../store/workspace/actor.ts";
import type { Trust } from "../../../store/workspace/trust.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { provenanceOf } from "../../../trust/provenance.ts";
import { underTrust } from "../../../trust/source.ts";

interface Judged {
  commit: string;
  covered: boolean;
  revisions: { proposalId: string; revisionId: string }[];
}

/** Judges again as if every person's key were enrolled, and names the keys that this needed. */
export async function keysToEnrol(
  strict: Workspace,
  commits: Judged[],
  judge: (workspace: Workspace) => Promise<Judged[]>,
) {
  const trust = await strict.trust.current();
  const lenient: Trust = {
    ...trust,
    fingerprint: `${trust.fingerprint} and any person's key`,
    counts: async (event, withoutPasskey) =>
      (await trust.counts(event, withoutPasskey)) ||
      (isPerson(event.actor) && (await trust.provenanceOf(event)).signers.length > 0),
  };
  const source = { ...strict.trust, current: async () => lenient };
  const failed = new Set(commits.filter(({ covered }) => !covered).map(({ commit }) => commit));

  return underTrust({ ...strict, trust: source }, {}, async (workspace) => {
    const found = new Map<string, { commit: string; actor: string; did: string | null }>();
    for (const { commit, covered, revisions } of await judge(workspace)) {
      if (!covered || !failed.has(commit)) continue;
      for (const { proposalId, revisionId } of revisions) {
        const counted = new Set(eventsOf(strict.db, proposalId, decisionMade).map(({ id }) => id));
        for (const { id, actor, payload } of eventsOf(workspace.db, proposalId, decisionMade)) {
          const accepts = payload.revision === revisionId && isAcceptance(payload.value);
          const [did] = accepts && !counted.has(id) ? (await provenanceOf(strict, id)).signers : [];
          const key = { commit, actor, did: trust.passkeys.required ? null : (did ?? null) };
          if (did) found.set(JSON.stringify(key), key);
        }
      }
    }
    return [...found.values()];
  });
}
