import type { Input } from "../api/client.ts";
import { useStored } from "../ui/stored.ts";

/** What the reader would accept in place of a revision. A kind's body sets it. */
export interface Amendment {
  /** It takes the fields of `decide`, and these besides. */
  operation: "doc.accept" | "fact.accept";
  fields: Pick<Input<"doc.accept">, "hunks" | "title" | "body"> &
    Pick<Input<"fact.accept">, "text">;
  /** Ends the label of the button that accepts, such as "with your edits". */
  words: string;
}

export function useAmendment(revisionId: string) {
  return useStored<Amendment | undefined>(`amendment:${revisionId}`, undefined);
}
