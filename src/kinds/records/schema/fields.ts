import * as z from "zod";

/** Fields that State System's formats share. Its objects keep fields that they do not declare. */

export { instant as time } from "../../../evidence/ingest/schema.ts";

export const name = z
  .string()
  .regex(/^[^\p{C}/\\]{1,300}$/u, "must be 1 to 300 characters, with no slash");

export const texts = z.array(z.string());

export const fields = z.record(z.string(), z.unknown());
export type Fields = z.output<typeof fields>;

export const risk = z.enum(["low", "medium", "high", "forbidden"]);

export const setOf = <Item extends z.ZodType>(item: Item) =>
  z.array(item).refine((items) => new Set(items).size === items.length, "must not repeat a value");
