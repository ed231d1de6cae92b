import { hash } from "node:crypto";

/** RFC 6962's Merkle tree, over leaves that stream by. Memory grows with the log of their number. */

export function leafHash(data: string | Uint8Array): Buffer {
  return digest(Buffer.of(0), Buffer.from(data));
}

interface Subtree {
  hash: Buffer;
  size: number;
  /** The inclusion proofs being gathered for leaves under it. */
  proofs: Buffer[][];
}

export class MerkleTree {
  size = 0;
  /** Complete subtrees, the largest first. */
  readonly #peaks: Subtree[] = [];

  /** `proof` is filled in as the tree grows, and is complete after `finish`. */
  add(leaf: Buffer, proof?: Buffer[]): void {
    this.size++;
    let right: Subtree = { hash: leaf, size: 1, proofs: proof ? [proof] : [] };
    for (let left = this.#peaks.at(-1); left?.size === right.size; left = this.#peaks.at(-1)) {
      this.#peaks.pop();
      right = join(left, right);
    }
    this.#peaks.push(right);
  }

  /** The root. Call it once. */
  finish(): Buffer {
    if (this.size === 0) return digest();
    return this.#peaks.reduceRight((right, left) => join(left, right)).hash;
  }
}

/** The root that a proof leads to; nothing, if it has not the length that its place calls for. */
export function rootFrom(
  leaf: Buffer,
  index: number,
  size: number,
  proof: readonly Buffer[],
): Buffer | undefined {
  const sibling = proof.at(-1);
  if (size <= 1 || !sibling) return size === 1 && index === 0 && !sibling ? leaf : undefined;
  const split = 2 ** Math.ceil(Math.log2(size) - 1);
  const rest = proof.slice(0, -1);
  if (index < split) {
    const left = rootFrom(leaf, index, split, rest);
    return left && nodeHash(left, sibling);
  }
  const right = rootFrom(leaf, index - split, size - split, rest);
  return right && nodeHash(sibling, right);
}

function join(left: Subtree, right: Subtree): Subtree {
  for (const proof of left.proofs) proof.push(right.hash);
  for (const proof of right.proofs) proof.push(left.hash);
  const proofs = [...left.proofs, ...right.proofs];
  return { hash: nodeHash(left.hash, right.hash), size: left.size + right.size, proofs };
}

function nodeHash(left: Buffer, right: Buffer): Buffer {
  return digest(Buffer.of(1), left, right);
}

function digest(...parts: Buffer[]): Buffer {
  return hash("sha256", Buffer.concat(parts), "buffer");
}
