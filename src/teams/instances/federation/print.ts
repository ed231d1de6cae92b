import { named, oneLine, QUOTING_NOTICE, quoted } from "../../../agents/context/quoting.ts";
import { REFRESH_NOTICE } from "../../../agents/context/text.ts";
import { shortId } from "../../../base/ids.ts";
import { type Lines, next, paint, table } from "../../../base/terminal.ts";
import type { ResultOf } from "../../../store/workspace/operation.ts";
import { nameIn } from "../refs.ts";
import type { FederationPack } from "../schema/federation-pack.ts";
import type { Asked } from "./ask.ts";
import { tokenVariable } from "./locations.ts";
import type { listPacks } from "./pack-operations.ts";
import { allowsCopies } from "./packs.ts";

type Listed = ResultOf<typeof listPacks>;
type Answer = Asked["answers"][number];

export function renderPacks({ instance_ref: own, packs, located }: Listed): Lines {
  if (packs.length === 0) {
    return [
      "This instance asks no other, and answers none.",
      next("federation grant <instance> --route <name> --type <type>"),
    ];
  }
  const whom = (remote: string) => `${nameIn(remote)} (${located[remote] ?? "not located"})`;
  const rows = packs.map(({ pack, disputed }) => [
    nameIn(pack.id),
    disputed ? paint.warning("disputed") : pack.status,
    pack.local_instance_ref === own
      ? `asks ${pack.remote_instance_refs.map(whom).join(", ")}`
      : `answers ${nameIn(pack.local_instance_ref)}`,
    termsOf(pack, pack.local_instance_ref !== own),
  ]);
  const asking = packs.map(({ pack }) => pack).filter((pack) => pack.local_instance_ref === own);
  const lost = asking.flatMap((pack) => pack.remote_instance_refs).find((each) => !located[each]);
  const route = asking[0]?.route_refs[0];
  const asker = nameIn(packs[0]?.pack.local_instance_ref ?? "");
  if (lost) return [...table(rows), next(`federation locate ${nameIn(lost)} <address>`)];
  if (route) return [...table(rows), next(`federation ask ${nameIn(route)}`)];
  return [
    ...table(rows),
    paint.faint("An instance that asks through a server needs a token."),
    next(`token create agent:${asker} --role federation`),
  ];
}

function termsOf(pack: FederationPack, isGrant: boolean): string {
  const { allowed_subject_types: types = [], allowed_subject_refs: ids = [] } =
    pack.identity_boundary;
  return [
    `on ${pack.route_refs.map(nameIn).join(", ")}`,
    isGrant && `shares ${[...types, ...ids].join(", ") || "no record"}`,
    isGrant && pack.asks_onward && "asks onward",
    allowsCopies(pack) && "copies allowed",
  ]
    .filter(Boolean)
    .join("; ");
}

export function renderAsked({ answers, gaps }: Asked): Lines {
  return [
    answers.length > 0 && paint.faint(QUOTING_NOTICE),
    ...answers.flatMap(answerLines),
    answers.length > 0 && gaps.length > 0 && "",
    ...gaps.map((gap) => `${paint.warning("Gap:")} ${oneLine(gap.message)}${remedyFor(gap)}`),
  ];
}

function answerLines(answer: Answer): Lines {
  const { answered_at, stale_after, sources, requires_refresh_before_external_action } =
    answer.freshness;
  return [
    `\n${paint.strong(nameIn(answer.instance_ref))} ${paint.faint(`(${answer.sensitivity}) answered at ${answered_at}, stale after ${stale_after}`)}`,
    ...answer.summaries.flatMap(summaryLines),
    answer.summaries.length === 0 && "It shares no record that matches.",
    answer.more && "There are more; narrow the question with --about.",
    ...sources.map(
      ({ connector_ref, freshness_status, checked_at }) =>
        `Its source ${named(connector_ref)}: ${freshness_status}${checked_at ? `, checked at ${named(checked_at)}` : ""}`,
    ),
    requires_refresh_before_external_action && paint.warning(REFRESH_NOTICE),
  ];
}

function summaryLines({ note, ...record }: Answer["summaries"][number]): Lines {
  const marks = [record.type, record.status, record.disputed && "DISPUTED"];
  const status = marks.flatMap((mark) => (mark ? named(mark) : [])).join(", ");
  const evidence = record.evidence_refs.map((ref) => named(shortId(ref))).join(", ");
  return [
    `- ${named(record.subject_ref)} (${status}) ${paint.faint(`[${evidence}]`)}`,
    ...quoted(record.summary),
    note && `  ${note.effect === "demote" ? "Demoted" : "Note"}: ${oneLine(note.text)}`,
  ];
}

function remedyFor({ reason, instance_ref }: Asked["gaps"][number]): string {
  const locate = `countersign federation locate ${named(nameIn(instance_ref))} <address>`;
  if (reason === "not_located" || reason === "wrong_instance") return ` Run \`${locate}\`.`;
  if (reason === "not_granted") return " Its person can run `countersign federation grant`.";
  if (reason !== "no_token" && reason !== "token_refused") return "";
  return ` Set ${tokenVariable(instance_ref)}, or run \`${locate} --token-stdin\`.`;
}
