import { basename, dirname } from "node:path";
import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import { decisionMade, questionAnswered } from "../../review/events.ts";
import type { SignedEvent } from "../../store/ledger/event.ts";
import { checkSignatures, signEvent } from "../../store/ledger/signature.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { type Enrolment, parseKey } from "../../trust/allowed-signers.ts";
import { keyOf, signingKey } from "../../trust/keys.ts";
import { loadEnrolments } from "../../trust/load.ts";
import { openFolder } from "./folder.ts";
import { actorOf } from "./translation.ts";

const VERDICTS = [decisionMade.type, questionAnswered.type];

/**
 * Pointbreak's signatures do not cover our events, so these arrive unsigned and no decision counts.
 * A person who imports signs those in their own name, and no others. Returns how many they are.
 */
export async function signOwnVerdicts({ actor, workspace }: Call, events: SignedEvent[]) {
  const own = events.filter((event) => event.actor === actor && VERDICTS.includes(event.type));
  if (!isPerson(actor) || own.length === 0) return 0;
  const key = signingKey(await keyOf(actor));
  workspace.trust.refresh();
  for (const event of own) {
    const held = await workspace.ledger.findById(event.id);
    const signatures = held ? await checkSignatures(held) : [];
    if (signatures.some(({ signer, verifies }) => verifies && signer === key.did)) continue;
    event.signatures = [await signEvent(event, key)];
  }
  return own.length;
}

/** From the worktree, under today's name and the former. */
const FILES = [".pointbreak/allowed-signers.json", ".shore/allowed-signers.json"];

const signersFile = z.object({ allowedSigners: z.record(z.string(), z.array(z.string())) });

/**
 * The people and agents that the store's repository trusts and this one has not enrolled. Whoever
 * wrote the store could write that list too, so it is only shown.
 */
export async function signersToOffer({ workspace, report }: Call, store: string) {
  const listed = await readSigners(worktreeOf(store), report).catch((error: unknown) => {
    report(`Its allowed signers were not read: ${messageOf(error)}`);
    return [];
  });
  const { ref } = await workspace.trust.settings();
  const { enrolments } = await loadEnrolments(workspace.place.root, ref);
  return listed.filter(
    ({ actor, did }) => !enrolments.some((each) => each.actor === actor && each.did === did),
  );
}

function worktreeOf(store: string): string {
  const parent = dirname(store);
  return [".git", ".pointbreak", ".shore"].includes(basename(parent)) ? dirname(parent) : store;
}

async function readSigners(worktree: string, report: Call["report"]): Promise<Enrolment[]> {
  const folder = openFolder(worktree);
  for (const file of FILES) {
    if (!(await folder.has(file))) continue;
    const { data } = signersFile.safeParse(await folder.json(file));
    if (!data)
      throw new Error(`${file} is not JSON that lists each actor's keys under allowedSigners.`);
    return Object.entries(data.allowedSigners).flatMap(([actorId, keys]) => {
      const actor = actorOf({ writer: { actorId } });
      if (actor.startsWith("source:")) return [];
      return [...new Set(keys)].flatMap((key) => {
        const did = parseKey(key);
        if (!did) report(`${file} gives ${actor} a key that is not Ed25519, which is left out.`);
        return did ? { actor, did } : [];
      });
    });
  }
  return [];
}
