import { sha256 } from "../../base/hash.ts";
import { shortId } from "../../base/ids.ts";
import { requireJson } from "../../base/json.ts";
import { byWeight, inPages } from "../../base/pages.ts";
import { type ContentRef, hashOf, isTreeRef, refsOf } from "../../store/ledger/content.ts";
import type { SignedEvent } from "../../store/ledger/event.ts";
import type { Content } from "../../store/log/port.ts";
import { problemWith } from "./copy.ts";
import type { Origin, Replica } from "./replica.ts";

export interface Carried {
  /** What the destination still lacks, by hash. */
  faults: Map<string, "missing" | "corrupt">;
  children: Map<string, ContentRef[]>;
}

/** Gives a replica the content that it lacks for some events, a level of their trees at a time. */
export async function carryContent(
  from: Pick<Origin, "contents">,
  to: Replica,
  events: readonly Pick<SignedEvent, "payload">[],
  isLeftOut: (hash: string) => boolean,
): Promise<Carried> {
  const carried: Carried = { faults: new Map(), children: new Map() };
  const seen = new Set<ContentRef>();
  const isNew = (ref: ContentRef) => !seen.has(ref) && seen.add(ref) && !isLeftOut(hashOf(ref));
  let level = events.flatMap(({ payload }) => refsOf(payload)).filter(isNew);
  while (level.length > 0) {
    for (const refs of inPages(level)) {
      const lacking = fetchLacking(from, to, refs, carried);
      for await (const some of byWeight(lacking, ({ bytes }) => bytes.length)) {
        await to.putContent(some);
      }
    }
    const trees = level.filter(isTreeRef);
    level = trees.flatMap((ref) => carried.children.get(hashOf(ref)) ?? []).filter(isNew);
  }
  return carried;
}

/** Why an event has to wait, if some of its content did not get there. */
export function contentProblem({ id, payload }: SignedEvent, { faults, children }: Carried) {
  if (faults.size === 0) return undefined;
  const hashes = new Set(refsOf(payload).map(hashOf));
  for (const hash of hashes) {
    const state = faults.get(hash);
    const code = state === "corrupt" ? "CONTENT_CORRUPT" : "CONTENT_MISSING";
    if (state) return problemWith(id, code, `names content ${shortId(hash)}, which is ${state}`);
    for (const child of children.get(hash) ?? []) hashes.add(hashOf(child));
  }
  return undefined;
}

async function* fetchLacking(
  from: Pick<Origin, "contents">,
  to: Replica,
  refs: readonly ContentRef[],
  { faults, children }: Carried,
): AsyncGenerator<Content> {
  const lacking = new Set(await to.lacks(refs.map(hashOf)));
  const trees = new Set(refs.filter(isTreeRef).map(hashOf));
  for (const hash of lacking) faults.set(hash, "missing");
  for await (const { hash, bytes } of from.contents([...new Set([...lacking, ...trees])])) {
    const named = sha256(bytes) === hash && (trees.has(hash) ? refsInTree(bytes) : []);
    if (named && named.length > 0) children.set(hash, named);
    if (!lacking.has(hash)) continue;
    if (named) {
      faults.delete(hash);
      yield { hash, bytes };
    } else faults.set(hash, "corrupt");
  }
}

function refsInTree(bytes: Uint8Array): ContentRef[] | undefined {
  try {
    const node: unknown = JSON.parse(Buffer.from(bytes).toString());
    requireJson(node);
    return refsOf(node);
  } catch {
    return undefined;
  }
}
