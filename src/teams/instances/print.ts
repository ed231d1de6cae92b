import { indent, type Lines, next, paint, plural, table } from "../../base/terminal.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import type { importResults } from "./capability-operations.ts";
import type { showInstance } from "./instance.ts";
import type { testPackages } from "./pressure.ts";
import { nameIn } from "./refs.ts";
import type { CapabilityPack } from "./schema/capability-pack.ts";

const MARKS = { passed: paint.good, failed: paint.bad, skipped: paint.faint };

export function renderInstance({ instance, disputed }: ResultOf<typeof showInstance>): Lines {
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

export function renderResults({
  kept,
  outdated,
  readiness,
}: ResultOf<typeof importResults>): Lines {
  return [
    `Kept ${plural(kept, "result")}${outdated > 0 ? `, and left out ${outdated} no newer than what is here` : ""}.`,
    ...table(
      readiness.map((each) => [each.connector_ref, each.understanding_status.replaceAll("_", " ")]),
    ),
    next("instance package"),
  ];
}

export function renderPressure({ ok, cases }: ResultOf<typeof testPackages>): Lines {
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
