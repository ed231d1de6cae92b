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

/** The parts of a capability pack that refer to other things. */
export interface PackReferences {
  id: string;
  source_connectors: { id: string; connector_type: string }[];
  index_manifests?: { connector_refs?: string[] }[];
  action_surface?: { action_refs: string[] };
  tool_capability_bindings?: { connector_ref?: string; action_ref?: string }[];
}

/** A sentence for each thing that a tool action, question route or pack names, and that is not there. */
export function danglingReferences(
  declarations: readonly ModuleDeclaration[],
  packs: readonly PackReferences[] = [],
): string[] {
  const types = declarations.map(({ connectorType }) => connectorType);
  return [...declarations.flatMap(inDeclaration), ...packs.flatMap((pack) => inPack(pack, types))];
}

function inDeclaration({ surfaces, toolActions, questionRoutes }: ModuleDeclaration): string[] {
  const surfaceIds = idsOf(Object.values(surfaces).flat());
  return [
    ...toolActions.flatMap(({ id, surface }) => lacking(id, "surface", [surface], surfaceIds)),
    ...questionRoutes.flatMap((route) =>
      lacking(route.id, "tool action", route.toolActions, idsOf(toolActions)),
    ),
  ];
}

function inPack(pack: PackReferences, types: string[]): string[] {
  const { id, source_connectors: connectors, tool_capability_bindings: bindings = [] } = pack;
  const named = [
    ...bindings.flatMap(({ connector_ref }) => connector_ref ?? []),
    ...(pack.index_manifests ?? []).flatMap(({ connector_refs }) => connector_refs ?? []),
  ];
  const actions = bindings.flatMap(({ action_ref }) => action_ref ?? []);
  return [
    ...connectors.flatMap((each) => lacking(each.id, "module", [each.connector_type], types)),
    ...lacking(id, "connector", named, idsOf(connectors)),
    ...lacking(id, "action", actions, pack.action_surface?.action_refs ?? []),
  ];
}

function lacking(who: string, kind: string, named: string[], existing: string[]): string[] {
  return [...new Set(named)]
    .filter((name) => !existing.includes(name))
    .map((name) => `${who} names the ${kind} ${name}, which does not exist.`);
}

function idsOf(items: { id: string }[]): string[] {
  return items.map(({ id }) => id);
}
