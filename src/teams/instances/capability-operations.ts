import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { act } from "../../store/workspace/action.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { surveyOf } from "./capabilities.ts";
import { declare } from "./declarations.ts";
import { declareInstance, findInstance, requireInstance, THIS_INSTANCE } from "./instance.ts";
import { nameIn } from "./refs.ts";
import {
  accessCheck,
  type FreshnessResult,
  freshnessCheck,
  freshnessResult,
  keepCheck,
  type PreflightResult,
  preflightResult,
} from "./results.ts";
import { agentPackage } from "./schema/agent-package.ts";
import { type CapabilityPack, capabilityPack } from "./schema/capability-pack.ts";

const CLOCK_SKEW_MS = 5 * 60 * 1000;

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

export const importResults = defineOperation({
  name: "instance.results",
  summary: "Take State System's preflight and freshness results for the pack's connectors",
  access: "person",
  input: z.object({
    preflights: z.array(preflightResult).default([]),
    freshness: z.array(freshnessResult).default([]),
  }),
  output: z.object({
    kept: z.int(),
    outdated: z.int().describe("Those with a result for the same scope that is as recent"),
    readiness: agentPackage.shape.source_context.shape.source_readiness,
  }),
  async run({ workspace, report }, { preflights, freshness }) {
    const { instance } = await requireInstance(workspace);
    const { pack, sources } = await surveyOf(workspace, instance);
    const results = [
      ...preflights.map((result) => ({ ...placeOf(pack, result), check: accessCheck(result) })),
      ...freshness.map((result) => ({ ...placeOf(pack, result), check: freshnessCheck(result) })),
    ];

    let kept = 0;
    for (const { connector, scope, check } of results) {
      if (await keepCheck(workspace, connector, scope, check)) kept++;
    }
    for (const connector of new Set(results.map((each) => each.connector))) {
      if (sources.has(connector)) report(`${connector} is a source here, so its own checks count.`);
    }
    const { readiness } = await surveyOf(workspace, instance);
    return { kept, outdated: results.length - kept, readiness };
  },
});

/** Refuses a result that does not belong to this pack, or that would outrank every later one. */
function placeOf(pack: CapabilityPack, result: PreflightResult | FreshnessResult) {
  const scope = result.scope_key;
  const refuse = (why: string, hint: string) =>
    fail("INVALID_INPUT", `The result for ${scope} ${why}.`, `Nothing was stored. ${hint}`);
  if (result.instance_ref !== pack.instance_ref) {
    return refuse(`is not for ${pack.instance_ref}`, "Import it into its own instance.");
  }
  if (Date.parse(result.checked_at) > Date.now() + CLOCK_SKEW_MS) {
    return refuse("is dated in the future", "Check the clock of the machine that made it.");
  }
  const named =
    result.connector_ref ??
    pack.connector_preflight.required_checks.find(({ id }) => id === result.preflight_ref)
      ?.connector_ref;
  const connector =
    pack.source_connectors.find(({ id, source_ref }) =>
      named ? id === named : source_ref === result.source_ref,
    ) ?? refuse("names no connector of the capability pack", "Import the pack that has it first.");
  return { connector: connector.id, scope };
}

async function currentPack({ workspace }: Call) {
  const { instance } = await requireInstance(workspace);
  return { pack: (await surveyOf(workspace, instance)).pack };
}
