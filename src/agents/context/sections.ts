import { shortId } from "../../base/ids.ts";
import { named, oneLine, quoted } from "./quoting.ts";
import type { Entries, SectionName } from "./schema.ts";

interface Section<Entry> {
  heading: string;
  /** What its entries are called where they are counted. */
  noun: [one: string, many: string];
  /** How many turns it gets, against the others, while the budget is handed out. */
  share: number;
  lines(entry: Entry): string[];
}

/** The lists of a package, in the order of its text. */
export const sections: { [Name in SectionName]: Section<Entries[Name]> } = {
  authority: {
    heading: "Your authority",
    noun: ["limit on your authority", "limits on your authority"],
    share: Infinity,
    lines: (boundary) => [`- ${oneLine(boundary)}`],
  },
  governance: {
    heading: "Policies",
    noun: ["policy", "policies"],
    share: 6,
    lines: permissionLines,
  },
  memory: {
    heading: "Accepted facts and rules",
    noun: ["fact", "facts"],
    share: 8,
    lines: memoryLines,
  },
  objections: {
    heading: "Rejected or sent back",
    noun: ["rejection", "rejections"],
    share: 3,
    lines: judgmentLines,
  },
  retired: {
    heading: "Retired facts, which no longer hold",
    noun: ["retired fact", "retired facts"],
    share: 2,
    lines: ({ id, summary, retired_by, reason }) => [
      `- ${idOf(id)}: retired by ${named(retired_by)}`,
      ...quoted(oneLine(summary)),
      ...labelled("Reason", reason),
    ],
  },
  documents: {
    heading: "From accepted documents",
    noun: ["passage", "passages"],
    share: 2,
    lines: ({ id, title, heading, line, text, ...cautions }) => [
      `- ${cautionsOf(cautions)}document ${idOf(id)}, line ${line}`,
      ...quoted(oneLine(heading && heading !== title ? `${title}: ${heading}` : title)),
      ...quoted(text),
    ],
  },
  state: { heading: "Accepted state", noun: ["record", "records"], share: 3, lines: snapshotLines },
  journal: {
    heading: "Why the state changed",
    noun: ["journal entry", "journal entries"],
    share: 1,
    lines: (entry) => [
      `- ${idOf(entry.state_object_id)}: ${oneLine(entry.interpretation)}`,
      ...labelled("Uncertain", entry.uncertainty?.join(" | ")),
    ],
  },
  changes: {
    heading: "Recent changes",
    noun: ["recent change", "recent changes"],
    share: 2,
    lines: changeLines,
  },
  acceptances: {
    heading: "Accepted work",
    noun: ["accepted proposal", "accepted proposals"],
    share: 1,
    lines: judgmentLines,
  },
  evidence: {
    heading: "Evidence",
    noun: ["piece of evidence", "pieces of evidence"],
    share: 1,
    lines: ({ ref, summary }) => [`- ${idOf(ref)}`, ...quoted(summary)],
  },
  unresolved: {
    heading: "Evidence that is not held here",
    noun: ["unresolved ref", "unresolved refs"],
    share: 1,
    lines: (ref) => [`- ${idOf(ref)}`],
  },
  actions: { heading: "Actions", noun: ["action", "actions"], share: 2, lines: permissionLines },
  unrouted: {
    heading: "Changes not routed to you",
    noun: ["change not routed to you", "changes not routed to you"],
    share: 0.5,
    lines: ({ recent_change_ref, summary }) => [`- ${idOf(recent_change_ref)}`, ...quoted(summary)],
  },
};

export const sectionNames = Object.keys(sections) as SectionName[];

export function linesOf<Name extends SectionName>(name: Name, entry: Entries[Name]): string[] {
  return sections[name].lines(entry);
}

export const OFF_TOPIC_NOTICE = "(The rest here do not match what was asked.)";

export function isOffTopic(entry: Entries[SectionName]): boolean {
  return typeof entry === "object" && "off_topic" in entry && entry.off_topic === true;
}

function permissionLines(entry: Entries["governance"]): string[] {
  const { id, summary, approval_required } = entry;
  const what = summary ? `${oneLine(summary)} [${idOf(id)}]` : idOf(id);
  return [`- ${cautionsOf(entry)}${approval_required ? "NEEDS APPROVAL: " : ""}${what}`];
}

function memoryLines(entry: Entries["memory"]): string[] {
  const { id, summary, content, layer, status, heading, patterns, cites = [] } = entry;
  const lead = [heading, patterns && `(${patterns.join(", ")})`].filter(Boolean).join(" ");
  const draft = [layer, status].includes("draft") ? "DRAFT: " : "";
  const sources = [idOf(id), ...cites.map(named)].join(", ");
  return [
    `- ${cautionsOf(entry)}${draft}${oneLine(lead ? `${lead}: ${summary}` : summary)} [${sources}]`,
    ...labelled("Detail", content === summary ? undefined : content),
  ];
}

function snapshotLines(entry: Entries["state"]): string[] {
  const { id, type, status, summary, blockers, open_questions, next_actions = [] } = entry;
  const steps = next_actions.map(({ summary: step = "", owner_ref: owner }) =>
    owner ? `${step} (${owner})` : step,
  );
  const standing = oneLine([type, status, entry.as_of?.slice(0, 10)].filter(Boolean).join(", "));
  return [
    `- ${cautionsOf(entry)}${idOf(id)} (${standing}): ${oneLine(summary)}`,
    ...detailsOf(entry).flatMap(([label, text]) => labelled(label, text)),
    ...labelled("Blocked by", blockers?.join(" | ")),
    ...labelled("Open", open_questions?.join(" | ")),
    ...labelled("Next", steps.join(" | ")),
    ...labelled("Owners", entry.owner_refs?.join(" | ")),
    ...labelled("Part of", entry.parent_state_refs?.join(" | ")),
  ];
}

/** What a record says besides its summary and its open work. */
export function detailsOf(record: Entries["state"]): [label: string, text: string][] {
  const { goals = [], situations = [], child_state_refs = [], fields = {}, more_fields } = record;
  const own = Object.entries(fields).map(([field, value]) => `${field} = ${value}`);
  const details = {
    Fields: more_fields ? [...own, `… and ${more_fields} more`] : own,
    Goals: goals,
    Situation: situations.flatMap(({ label }) => label ?? []),
    Parts: child_state_refs,
  };
  return Object.entries(details)
    .filter(([, items]) => items.length > 0)
    .map(([label, items]) => [label, items.join(" | ")]);
}

function changeLines(entry: Entries["changes"]): string[] {
  const { id, summary, commit_status = "status unknown", persona_route: route } = entry;
  const routed = route ? `; ${route.relevance_tier}` : "";
  return [
    `- ${cautionsOf(entry)}${idOf(id)} (${oneLine(inWords(commit_status) + routed)})`,
    ...quoted(summary),
    ...quoted(route?.routing_reason && `Routed to you: ${route.routing_reason}`),
  ];
}

/** The title and paths are the proposer's words, so they are quoted. The rest is a reviewer's. */
function judgmentLines(entry: Entries["objections"]): string[] {
  const { id, kind, title, status, paths, more_paths, decisions, comments, more_comments } = entry;
  const verdict = [...new Set(decisions.map(({ value }) => value))];
  const since = verdict.some((value) => value === status) ? "" : `, now ${inWords(status)}`;
  const disputed = cautionsOf({ disputed: status === "ambiguous" });
  const files = paths.map(named).join(", ") + (more_paths > 0 ? ` and ${more_paths} more` : "");
  return [
    `- ${disputed}${named(kind)} ${idOf(id)}: ${verdict.map(inWords).join(" and ")}${since}`,
    ...quoted(oneLine(!files || title.endsWith(` ${files}`) ? title : `${title} (${files})`)),
    ...decisions.flatMap(({ value, reason }) =>
      labelled(value === "accepted_with_follow_up" ? "Follow-up" : "Reason", reason),
    ),
    ...comments.flatMap(({ place, body, quote }) => [
      ...labelled(place ? `Comment on ${named(place)}` : "Comment", body),
      ...quoted(quote),
    ]),
    ...labelled("More comments", more_comments > 0 ? String(more_comments) : undefined),
  ];
}

function cautionsOf({ stale, disputed }: { stale?: string; disputed?: boolean }): string {
  return (disputed ? "DISPUTED: " : "") + (stale ? `STALE (${oneLine(stale)}): ` : "");
}

function labelled(label: string, text: string | null | undefined): string[] {
  return text ? [`  ${label}: ${oneLine(text)}`] : [];
}

const idOf = (id = "") => named(shortId(id));
export const inWords = (value: string) => value.replaceAll("_", " ");
