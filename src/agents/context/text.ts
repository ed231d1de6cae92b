import { shortId } from "../../base/ids.ts";
import { named, oneLine, QUOTING_NOTICE, quoted } from "./quoting.ts";
import type { ContextPackage, Entries, Lists, SectionName } from "./schema.ts";
import { isOffTopic, linesOf, OFF_TOPIC_NOTICE, sectionNames, sections } from "./sections.ts";

/** The `persona_ref` of a package that was asked for with no persona. */
export const ANY_READER = "any";
export const REFRESH_NOTICE = "Check the sources again before any outside action.";

/** A package as an agent reads it. */
export function packageText(given: ContextPackage): string {
  const { persona_context: persona, relationship_sensitivity: sensitivity, freshness } = given;
  const lists = listsOf(given);
  const reader = persona.persona_ref === ANY_READER ? "" : ` for ${named(persona.persona_ref)}`;
  const redactions = sensitivity?.redactions?.map((topic) => `Do not disclose: ${topic}`) ?? [];
  const leftOut = given.excluded_context_summary.filter((each) => !each.recent_change_ref);
  const isEmpty = leftOut.length === 0 && Object.values(lists).every(({ length }) => length === 0);
  return [
    `# Countersign context ${named(shortId(given.id))}${reader}`,
    isEmpty ? "There is nothing to tell yet." : QUOTING_NOTICE,
    ...(persona.summary ? [`Your role: ${oneLine(persona.summary)}`] : []),
    ...(given.review_goal ? [`Goal: ${oneLine(given.review_goal)}`] : []),
    ...(freshness.caveats ?? []).map((caveat) => `Note: ${oneLine(caveat)}`),
    ...(freshness.requires_refresh_before_external_action ? [`Note: ${REFRESH_NOTICE}`] : []),
    ...sectionNames.flatMap((name) => sectionLines(name, lists[name])),
    ...headed(
      "Open questions",
      (given.open_questions ?? []).flatMap((question) => quoted(question)),
    ),
    ...headed("Sensitivity", bullets([sensitivity?.summary, ...redactions])),
    ...headed("Left out", bullets(leftOut.map(({ summary }) => summary))),
  ].join("\n");
}

function sectionLines(name: SectionName, entries: Entries[SectionName][]): string[] {
  const end = entries.findIndex(isOffTopic);
  const lines = entries.flatMap((entry, index) => [
    ...(index === end ? [OFF_TOPIC_NOTICE] : []),
    ...linesOf(name, entry),
  ]);
  return headed(sections[name].heading, lines);
}

export function headed(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ["", `## ${heading}`, ...lines] : [];
}

export function bullets(texts: readonly (string | undefined)[]): string[] {
  return texts.flatMap((text) => (text ? `- ${oneLine(text)}` : []));
}

export function listsOf(given: ContextPackage): Lists {
  return {
    authority: given.persona_context.authority_boundaries ?? [],
    governance: given.governance_context.constraints,
    memory: given.memory_context.entries,
    objections: given.judgment_context?.objections ?? [],
    retired: given.judgment_context?.retirements ?? [],
    documents: given.document_context?.passages ?? [],
    state: given.state_context.snapshots,
    journal: given.journal_context.recent_entries,
    changes: given.recent_change_context.entries,
    acceptances: given.judgment_context?.acceptances ?? [],
    evidence: given.evidence_context.resolved_evidence,
    unresolved: given.evidence_context.unresolved_evidence_refs,
    actions: given.available_actions,
    unrouted: given.excluded_context_summary.filter((each) => each.recent_change_ref),
  };
}
