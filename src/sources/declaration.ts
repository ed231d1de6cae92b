import * as z from "zod";
import { shortName } from "../runners/declaration.ts";

export const entityKind = z.enum([
  "company",
  "person",
  "project",
  "portfolio",
  "household",
  "research",
  "other",
]);

const sentence = z.string().min(1);
const surfaces = z.array(z.object({ id: sentence, summary: sentence }));

/** What a module says of itself. It proves nothing: only a preflight or a pull shows access. */
export const moduleDeclaration = z.object({
  connectorType: shortName,
  description: sentence,
  instanceKinds: z.array(entityKind).min(1),
  accessModes: z.array(z.enum(["live", "cache", "local_sync", "export", "federated"])).min(1),
  options: z
    .record(z.string(), sentence)
    .describe("What `source add` may set. A name that ends in -env names a variable with a secret"),
  preflight: sentence.describe("What a preflight probes"),
  freshness: z.object({
    watermarkBasis: sentence,
    staleAfterSeconds: z.number().positive(),
    refreshBeforeExternalAction: z.boolean().describe("Even while the source is fresh"),
  }),
  surfaces: z.object({ read: surfaces.min(1), write: surfaces, correction: surfaces }),
  outputPolicy: z.enum(["full_text", "safe_summary", "references_only"]),
  gapBehaviour: sentence.describe("What a reader is told while the source is stale or has failed"),
  governance: z.object({
    sensitivity: z.enum(["public", "internal", "confidential", "personal"]),
    writesNeedApproval: z.boolean(),
  }),
  toolActions: z.array(z.object({ id: sentence, summary: sentence, surface: sentence })),
  questionRoutes: z.array(
    z.object({ id: sentence, question: sentence, toolActions: z.array(sentence).min(1) }),
  ),
});
export type ModuleDeclaration = z.output<typeof moduleDeclaration>;

type Particulars = Pick<
  ModuleDeclaration,
  "connectorType" | "description" | "accessModes" | "options" | "preflight" | "freshness"
> & { reads: string; correction: string; question: string; gapBehaviour: string };

/** The declaration of a module that only reads, as all built-in ones do. */
export function readOnlyDeclaration(particulars: Particulars): ModuleDeclaration {
  const { reads, correction, question, ...rest } = particulars;
  const id = (name: string) => `${rest.connectorType}.${name}`;
  return {
    ...rest,
    instanceKinds: entityKind.options,
    surfaces: {
      read: [{ id: id("read"), summary: reads }],
      write: [],
      correction: [{ id: id("correct"), summary: correction }],
    },
    outputPolicy: "safe_summary",
    governance: { sensitivity: "internal", writesNeedApproval: true },
    toolActions: [{ id: id("pull"), summary: "countersign source pull", surface: id("read") }],
    questionRoutes: [{ id: id("changes"), question, toolActions: [id("pull")] }],
  };
}
