import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { act } from "../../store/workspace/action.ts";
import { type Call, defineOperation } from "../../store/workspace/operation.ts";
import { declare } from "./declarations.ts";
import { declareInstance, findInstance, requireInstance, THIS_INSTANCE } from "./instance.ts";
import { surveyOf } from "./readiness.ts";
import { nameIn } from "./refs.ts";
import { capabilityPack } from "./schema/capability-pack.ts";

const current = z.object({ pack: capabilityPack });

export const showCapabilities = defineOperation({
  name: "instance.capabilities",
  summary: "Read the instance's capability pack, which follows from its sources",
  access: "read",
  input: z.object({}),
  output: current,
  run: currentPack,
});

export const importCapabilities = defineOperation({
  name: "instance.import",
  summary: "Record a capability pack in State System's format",
  access: "person",
  input: current,
  output: current,
  async run(call, { pack }) {
    await act(call, async (action) => {
      const own = (await findInstance(call.workspace))?.instance.instance_ref;
      if (own && own !== pack.instance_ref) {
        fail(
          "INVALID_INPUT",
          `The pack is for ${pack.instance_ref}, and this is ${own}.`,
          `Nothing was stored. To rename this one, run \`countersign instance init ${nameIn(pack.instance_ref)}\`.`,
        );
      }
      const revision = await declare(action, "capability_pack", THIS_INSTANCE, pack);
      if (!own) {
        await declareInstance(action, {
          name: pack.instance_ref,
          kind: pack.entity_kind === "person" ? "personal" : pack.entity_kind,
          title: pack.identity.name,
          entity: pack.primary_entity_ref,
          governance: pack.governance.governance_refs,
        });
      }
      return revision;
    });
    return currentPack(call);
  },
});

async function currentPack({ workspace }: Call) {
  const { instance } = await requireInstance(workspace);
  return { pack: (await surveyOf(workspace, instance)).pack };
}
