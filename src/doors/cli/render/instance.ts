import type * as z from "zod";
import type { showInstance } from "../../../teams/instances/instance.ts";
import type { testPackages } from "../../../teams/instances/pressure.ts";
import { nameIn } from "../../../teams/instances/refs.ts";
import type { CapabilityPack } from "../../../teams/instances/schema/capability-pack.ts";
import { indent, type Lines, next, paint, plural, table } from "../terminal.ts";

const MARKS = { passed: paint.good, failed: paint.bad, skipped: paint.faint };

export function renderInstance({
  instance,
  disputed,
}: z.output<typeof showInstance.output>): Lines {
  return [
    ...table([
      ["instance", paint.strong(nameIn(instance.instance_ref))],
      ["title", instance.display_name],
      ["kind", instance.kind],
      ["entity", instance.primary_entity_ref],
      ["sensitivity", instance.sensitivity_default],
      ["governance", instance.governance_refs.join(", ") || "the ledger's own policies"],
    ]),
    disputed && paint.warning("Another declaration competes with this one."),
    next(disputed ? "instance init" : "instance package"),
  ];
}

export function renderCapabilities({ pack }: { pack: CapabilityPack }): Lines {
  const connectors = pack.source_connectors;
  return [
    `${paint.strong(pack.identity.name)} declares ${plural(connectors.length, "connector")}.`,
    ...table(
      connectors.map(({ id, connector_type, source_ref }) => [id, connector_type, source_ref]),
    ),
    next(connectors.length > 0 ? "instance package" : "source add git"),
  ];
}

export function renderPressure({ ok, cases }: z.output<typeof testPackages.output>): Lines {
  return [
    ...cases.flatMap(({ id, question, status, missing }) => [
      ...table([
        [MARKS[status](status.padEnd(7)), `${question} ${paint.faint(`[${nameIn(id)}]`)}`],
      ]),
      ...missing.map((what) => indent(`Missing: ${what}`, " ".repeat(9))),
    ]),
    next(ok ? "context" : "instance package"),
  ];
}
