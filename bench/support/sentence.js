import { createHash } from "node:crypto";

const VOCABULARY = 20_000;

/** Twelve words, a few of them in many facts and most in few, as in prose; and one of its own. */
export function sentence(n) {
  const draws = createHash("sha256").update(`fact ${n}`).digest("hex").match(/.{4}/g).slice(0, 12);
  const ranks = draws.map((hex) =>
    Math.floor(50 * (VOCABULARY / 50) ** (parseInt(hex, 16) / 65536)),
  );
  return `The ${ranks.map((rank) => `word${rank}x`).join(" ")} is item${n}x.`;
}
