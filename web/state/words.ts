import type { Collection } from "../../src/kinds/records/collections.ts";
import { labelOf } from "../ui/format.ts";

export const nouns: Record<Collection, string> = {
  record: "record",
  memory: "fact",
  action: "action",
  persona: "persona",
  policy: "policy",
};

/** `owner_refs` reads as "Owner". */
export function fieldName(field: string): string {
  return labelOf(field.replace(/_refs?$/, "").replace("memory", "fact"));
}
