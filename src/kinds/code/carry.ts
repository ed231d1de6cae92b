import { createHash } from "node:crypto";
import { carryOver } from "../../review/merge.ts";
import { isBinary } from "./blobs.ts";
import { type Entry, isSameEntry } from "./raw-diff.ts";

const SHA1_OID_LENGTH = 40;

export interface Carried {
  entry: Entry | null;
  /** Set where the result is a new text, which neither git nor the ledger need hold. */
  bytes?: Buffer;
  /** False where the two changes collided; the result then favours `changed`. */
  clean: boolean;
}

/** Makes one file's change, from `base` to `changed`, again on `onto`, as a rebase would. */
export async function carryFile<Side extends Entry>(
  [base, changed, onto]: readonly [Side | null, Side | null, Side | null],
  read: (side: Side) => Promise<Buffer | undefined>,
): Promise<Carried> {
  if (isSameEntry(base, onto)) return { entry: changed, clean: true };
  const collided = { entry: changed, clean: false };
  if (!base || !changed || !onto) return collided;
  if (![base, changed, onto].every(({ mode }) => mode.startsWith("100"))) return collided;

  const mode = base.mode === changed.mode ? onto.mode : changed.mode;
  if (base.oid === onto.oid) return { entry: { mode, oid: changed.oid }, clean: true };
  if (base.oid === changed.oid) return { entry: { mode, oid: onto.oid }, clean: true };

  // One character for each byte, so that any encoding comes through exactly.
  const textOf = async (side: Side) => {
    const bytes = await read(side);
    return bytes && !isBinary(bytes) ? bytes.toString("latin1") : undefined;
  };
  const [from, to, target] = await Promise.all([base, changed, onto].map(textOf));
  if (from === undefined || to === undefined || target === undefined) return collided;
  const { text, clean } = carryOver(from, to, target);
  const bytes = Buffer.from(text, "latin1");
  return { entry: { mode, oid: blobId(bytes, onto) }, bytes, clean };
}

/** Git's id for these bytes, in the same object format as `like`. */
export function blobId(bytes: Buffer, like: Entry): string {
  const hash = createHash(like.oid.length === SHA1_OID_LENGTH ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}
