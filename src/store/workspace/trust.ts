import * as z from "zod";
import type { StoredEvent } from "../ledger/event.ts";

const signatureStatus = z.enum(["valid", "untrusted", "invalid", "unsigned"]);

export const attribution = z.object({
  name: z.string().nullable(),
  kind: z.string().nullable(),
  actsFor: z.array(z.string()).describe("The person for whom an agent acted at that time"),
  ambiguous: z.boolean().describe("Windows for several people overlap there"),
  warning: z.string().optional().describe("Why an actors file was left out"),
});
export type Attribution = z.output<typeof attribution>;

/** Who stands behind an event, as this user judges it now. */
export const provenance = z.object({
  signature: signatureStatus,
  signers: z.array(z.string()).describe("The keys whose signatures verify"),
  signedTime: z
    .string()
    .optional()
    .describe("The time that its actor signed, where this copy has another"),
  attribution,
});

/** One user's choices for one store. They are kept outside it, where no pull or sync reaches. */
export const trustSettings = z.object({
  /** The ref from which the committed files are read. */
  ref: z.string().optional(),
  /** Only what an enrolled person's key signed counts, also when it was written here. */
  requireEnrolled: z.boolean().optional(),
});
export type TrustSettings = z.output<typeof trustSettings>;

export interface TrustSource {
  settings(): Promise<TrustSettings>;
  /** Under the user's settings, or with some of them changed. */
  current(changes?: TrustSettings): Promise<Trust>;
  /** Call it after changing anything that trust is read from. */
  refresh(): void;
}

/** One user's trust at one moment. It is never stored, and never enters the view hash. */
export interface Trust {
  /** Changes whenever `counts` might. */
  fingerprint: string;
  /** What is wrong with the files that it was read from. */
  warnings: readonly string[];
  provenanceOf(event: StoredEvent): z.output<typeof provenance>;
  /** For an event that exercises a person's authority: whether it takes effect here. */
  counts(event: StoredEvent): boolean;
}
