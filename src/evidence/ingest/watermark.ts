import * as z from "zod";
import { instant } from "./schema.ts";

const DECIMAL = /^-?\d{1,40}(\.\d{1,40})?$/;
const PLACES = 40;

/** Values are decimal text, since sequence numbers and nanoseconds outgrow a float. */
export const watermark = z.object({
  scale: z.enum(["number", "instant", "opaque"]),
  value: z.string().regex(DECIMAL).optional(),
});
export type Watermark = z.output<typeof watermark>;

export function readWatermark(given = ""): Watermark | undefined {
  const text = given.trim();
  if (text === "") return undefined;
  if (DECIMAL.test(text)) return { scale: "number", value: text };
  const time = instant.safeParse(text).data;
  if (!time) return { scale: "opaque" };
  const [fraction = ""] = /\.\d{1,40}/.exec(time) ?? [];
  // Counted from the earliest time that can be written, so that the fraction always adds.
  const seconds = (Date.parse(time.replace(/\.\d+/, "")) - Date.UTC(-1, 0)) / 1000;
  return { scale: "instant", value: `${seconds}${fraction}` };
}

export function isBelow(value: string, other: string): boolean {
  return scaled(value) < scaled(other);
}

function scaled(decimal: string): bigint {
  const [whole, fraction = ""] = decimal.split(".");
  return BigInt(whole + fraction.padEnd(PLACES, "0"));
}
