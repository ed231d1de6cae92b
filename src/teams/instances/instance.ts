import { basename } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { act } from "../../store/workspace/action.ts";
import { titleInput } from "../../store/workspace/fields.ts";
import { parseInput } from "../../store/workspace/input.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action, Workspace } from "../../store/workspace/workspace.ts";
import { declare, readDeclarations } from "./declarations.ts";
import { instanceInput, nameIn, refInput, slugOf } from "./refs.ts";
import { type Instance, instanceKind, sensitivity, stateInstance } from "./schema/instance.ts";

/** A ledger is one instance, so two that were declared apart compete once they meet. */
export const THIS_INSTANCE = "this";

const USUAL_SENSITIVITY: Partial<Record<Instance["kind"], Instance["sensitivity_default"]>> = {
  personal: "private",
  household: "private",
  company: "confidential",
};

const terms = z.object({
  name: instanceInput.optional().describe("By default, the folder's name"),
  kind: instanceKind.optional().describe("By default, project"),
  title: titleInput.optional().describe("Its name in full"),
  entity: refInput("entity").optional().describe("Who or what the instance is about"),
  sensitivity: sensitivity.optional().describe("By default, it follows from the kind"),
  governance: z.array(titleInput).optional().describe("The policies that govern outside actions"),
});

const described = z.object({
  instance: stateInstance,
  revision: z.string(),
  disputed: z.boolean(),
});

export const initInstance = defineOperation({
  name: "instance.init",
  summary: "Say whose ledger this is; run it again to change that",
  access: "person",
  input: terms,
  output: described,
  async run(call, input) {
    await act(call, (action) => declareInstance(action, input));
    return requireInstance(call.workspace);
  },
});

export const showInstance = defineOperation({
  name: "instance.show",
  summary: "Read this ledger's instance",
  access: "read",
  input: z.object({}),
  output: described,
  run: ({ workspace }) => requireInstance(workspace),
});

export async function findInstance(workspace: Workspace) {
  const [found] = await readDeclarations(workspace, "instance");
  return found && { instance: found.value, revision: found.revision, disputed: found.disputed };
}

export async function requireInstance(workspace: Workspace) {
  return (
    (await findInstance(workspace)) ??
    fail("NO_INSTANCE", "This ledger has no instance yet.", "Run `countersign instance init`.")
  );
}

/** What is not given stays as it was, or follows from the name and the kind. */
export async function declareInstance(action: Action, given: z.output<typeof terms>) {
  const earlier = (await findInstance(action.workspace))?.instance;
  const folder = slugOf(basename(action.workspace.place.root)) || "project";
  const ref = given.name ?? earlier?.instance_ref ?? parseInput(instanceInput, folder);
  const kind = given.kind ?? earlier?.kind ?? "project";
  const now = new Date().toISOString();
  const instance: Instance = {
    id: ref,
    instance_ref: ref,
    kind,
    display_name: given.title ?? earlier?.display_name ?? nameIn(ref),
    // A path would hold on one machine only.
    runtime_root: ".",
    primary_entity_ref: given.entity ?? earlier?.primary_entity_ref ?? `entity.${nameIn(ref)}`,
    entity_kind: kind === "personal" ? "person" : kind,
    governance_refs: given.governance ?? earlier?.governance_refs ?? [],
    sensitivity_default:
      given.sensitivity ?? earlier?.sensitivity_default ?? USUAL_SENSITIVITY[kind] ?? "internal",
    created_at: earlier?.created_at ?? now,
    updated_at: earlier?.updated_at ?? now,
  };
  if (JSON.stringify(instance) !== JSON.stringify(earlier)) instance.updated_at = now;
  return declare(action, "instance", THIS_INSTANCE, instance);
}
