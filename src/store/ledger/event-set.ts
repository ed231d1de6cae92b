import { sha256 } from "../../base/hash.ts";

/** A running sum of ids modulo 2^256: the same in any order, and cheap to extend. */
export const EMPTY_SET = "0";

export function addToSet(sum: string, ids: readonly string[]): string {
  const total = ids.reduce((all, id) => all + BigInt(`0x${id}`), BigInt(`0x${sum}`));
  return BigInt.asUintN(256, total).toString(16);
}

export function eventSetHash(sum: string): string {
  return sha256(`event set ${sum}`);
}
