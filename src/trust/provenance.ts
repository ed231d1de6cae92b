import * as z from "zod";
import { fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import type { Workspace } from "../store/workspace/workspace.ts";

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
  passkey: z
    .enum(["valid", "untrusted", "missing"])
    .optional()
    .describe("Untrusted: it is not enrolled, or signed for another project. Missing: one is due"),
  signedTime: z
    .string()
    .optional()
    .describe("The time that its actor signed, where this copy has another"),
  attribution,
});

export async function provenanceOf({ ledger, trust }: Workspace, id: string) {
  const event =
    (await ledger.findById(id)) ??
    fail("NOT_FOUND", `The ledger has lost event ${shortId(id)}.`, "Run `countersign verify`.");
  return (await trust.current()).provenanceOf(event);
}
