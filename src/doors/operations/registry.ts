import type * as z from "zod";
import { context } from "../../agents/context/feature.ts";
import { agents } from "../../agents/feature.ts";
import { fail } from "../../base/errors.ts";
import { ingest } from "../../evidence/ingest/feature.ts";
import { stream } from "../../evidence/stream/feature.ts";
import { pointbreak } from "../../interop/pointbreak/feature.ts";
import { pulls } from "../../interop/pulls/feature.ts";
import { traces } from "../../interop/traces/feature.ts";
import { code } from "../../kinds/code/feature.ts";
import { landing } from "../../kinds/code/landing/feature.ts";
import { documents } from "../../kinds/documents/feature.ts";
import { memory } from "../../kinds/facts/feature.ts";
import { state } from "../../kinds/records/feature.ts";
import { review } from "../../review/feature.ts";
import { runners } from "../../runners/feature.ts";
import { sources } from "../../sources/feature.ts";
import type { Feature } from "../../store/workspace/feature.ts";
import { invoke } from "../../store/workspace/operation.ts";
import type { Caller, Operation } from "../../store/workspace/workspace.ts";
import { instances } from "../../teams/instances/feature.ts";
import { exchange } from "../../teams/sync/feature.ts";
import { team } from "../../teams/tokens/feature.ts";
import { trust } from "../../trust/feature.ts";
import { secrets } from "../../trust/secrets/feature.ts";
import { erasure } from "../../upkeep/erasure/feature.ts";
import { health } from "../../upkeep/health/feature.ts";
import { proof } from "../../upkeep/proof/feature.ts";

const declared = [
  review,
  code,
  landing,
  runners,
  documents,
  ingest,
  state,
  memory,
  context,
  traces,
  agents,
  stream,
  trust,
  erasure,
  proof,
  secrets,
  exchange,
  pointbreak,
  pulls,
  team,
  sources,
  instances,
  health,
] as const;
const features: readonly Feature[] = declared;

export const operations: readonly Operation[] = features.flatMap((feature) => feature.operations);

export const views = features.flatMap((feature) => feature.views ?? []);

type Declared = (typeof declared)[number]["operations"][number];
export type OperationName = Declared["name"];
export type Input<Name extends OperationName> = z.input<Extract<Declared, { name: Name }>["input"]>;
export type Output<Name extends OperationName> = z.output<
  Extract<Declared, { name: Name }>["output"]
>;

export function operationNamed(name: string): Operation {
  return (
    operations.find((operation) => operation.name === name) ??
    fail("NOT_FOUND", `There is no operation "${name}".`, "/api/openapi.json lists them.")
  );
}

/** For callers that hold a name and want its types. */
export function invokeNamed<Name extends OperationName>(
  name: Name,
  caller: Caller,
  input: Input<Name>,
) {
  return invoke(operationNamed(name), caller, input as Record<string, unknown>) as Promise<
    Output<Name>
  >;
}
