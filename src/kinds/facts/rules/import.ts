import { realpathSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { fail, unless } from "../../../base/errors.ts";
import { limits } from "../../../base/limits.ts";
import type { Revision } from "../../../review/events.ts";
import { placeOf } from "../../../review/lines.ts";
import { status } from "../../../review/schema.ts";
import { isAcceptance, isFinished, type Review } from "../../../review/settle.ts";
import { act } from "../../../store/workspace/action.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import { findPlace } from "../../../store/workspace/place.ts";
import type { Action, Call } from "../../../store/workspace/workspace.ts";
import { asTitle, proposeChange } from "../../records/propose.ts";
import { readCurrent } from "../../records/read.ts";
import type { MemoryEntry } from "../../records/schema/memory.ts";
import { type Citation, cite } from "../citation.ts";
import { CodeTree } from "../code-tree.ts";
import { proposedFact } from "../describe.ts";
import { isInUse } from "../retire.ts";
import { newFact, worded } from "../wording.ts";
import { patternsOf, withHeading } from "./origins.ts";
import { lastProposalOf } from "./proposals-view.ts";
import type { Rule } from "./rule-file.ts";

const importedRule = z.object({
  factId: z.string(),
  text: z.string(),
  heading: z.string().nullable(),
  patterns: z.array(z.string()),
  line: z.int(),
  isNew: z.boolean().describe("This import proposed it"),
  revisionId: z.string().nullable().describe("Null unless it was last proposed by an import"),
  status: status.nullable().describe("That of its last proposal"),
});

export const importFacts = defineOperation({
  name: "fact.import",
  summary: "Propose the rules of AGENTS.md and its like, or of decision records, as facts",
  access: "write",
  local: true,
  input: z.object({
    paths: z.array(z.string().min(1)).min(1).max(limits.pageItems).describe("Files or folders"),
  }),
  output: z.object({
    files: z.array(
      z.object({
        path: z.string(),
        rules: z.array(importedRule),
        skipped: z.string().nullable().describe("Why nothing was taken from it"),
      }),
    ),
  }),
  async run(call, { paths }) {
    const cwd = realpathSync.native(call.cwd);
    const tree = new CodeTree((await findPlace(cwd)).root);
    const { findRules } = await import("./find-rules.ts");
    const files = await findRules(tree, cwd, paths);
    const proposed = await proposeRules(call, tree, byFact(files.flatMap(({ rules }) => rules)));

    const described = [];
    for (const { path, rules: stated, skipped = null } of files) {
      const rules = [];
      for (const [factId, [{ text, origin, span }]] of byFact(stated)) {
        const review = await lastProposalOf(call.workspace, factId);
        rules.push({
          factId,
          text,
          heading: origin.heading ?? null,
          patterns: origin.patterns ?? [],
          line: span.start + 1,
          isNew: proposed.has(factId),
          revisionId: review && (await importedIn(call, review, factId)) ? review.latest.id : null,
          status: review?.status ?? null,
        });
      }
      described.push({ path, rules, skipped });
    }
    return { files: described };
  },
});

type SameRule = [Rule, ...Rule[]];

/** The same words are one fact, which cites the first place in each file that has them. */
function byFact(rules: Rule[]): Map<string, SameRule> {
  const facts = new Map<string, SameRule>();
  for (const rule of rules) {
    const { id } = worded(rule.text);
    const same = facts.get(id);
    if (!same) facts.set(id, [rule]);
    else if (same.every(({ origin }) => origin.path !== rule.origin.path)) same.push(rule);
  }
  return facts;
}

async function proposeRules(call: Call, tree: CodeTree, facts: Map<string, SameRule>) {
  const due: [id: string, rules: SameRule, base: Base][] = [];
  for (const [id, rules] of facts) {
    const base = await baseFor(call, id, rules);
    if (base) due.push([id, rules, base]);
  }
  if (due.length > limits.pageItems) {
    fail(
      "LIMIT_EXCEEDED",
      `That is ${due.length} new rules, over the limit of ${limits.pageItems}.`,
      "Nothing was stored. Import fewer files at a time.",
    );
  }
  // All at once, so that they share their searches.
  const cited = await Promise.all(
    due.map(([, rules]) =>
      Promise.all(rules.map((rule) => cite(tree, rule.origin.path, rule.span))),
    ),
  );
  const proposed = new Set<string>();
  for (const [index, [id, rules, base]] of due.entries()) {
    call.signal.throwIfAborted();
    const citations = cited[index]?.filter((each) => each !== undefined) ?? [];
    const made = await act(call, (action) => proposeRule(action, rules, citations, base), id);
    if (!made.reused) proposed.add(id);
  }
  return proposed;
}

interface Base {
  entry?: MemoryEntry;
  revises?: string;
}

/**
 * What a proposal of the rule builds on, if one is due. A rule that is known is proposed again only
 * while it waits or is in use, and its file, heading or patterns are new.
 */
async function baseFor(call: Call, id: string, rules: Rule[]): Promise<Base | undefined> {
  const { workspace, actor } = call;
  const current = (await readCurrent(workspace, "memory", id))?.value;
  const review = await lastProposalOf(workspace, id);
  if (!review) return current ? undefined : {};
  const last = await importedIn(call, review, id);
  const known = last?.imported_from;
  const isNews = ({ origin }: Rule) => known?.every((each) => !isDeepStrictEqual(each, origin));
  if (!rules.some(isNews)) return undefined;
  if (isFinished(review.status) || isAcceptance(review.status)) {
    return current && isInUse(current) ? { entry: current } : undefined;
  }
  return review.latest.actor === actor ? { entry: last, revises: review.id } : undefined;
}

/** The rule, if the proposal still asks for that alone. A revision may have made it something else. */
async function importedIn({ workspace }: Call, { latest }: Review, id: string) {
  const { entry } = (await unless(["NOT_FOUND"], proposedFact(workspace, latest))) ?? {};
  const isTheRule = entry?.imported_from && entry.id === id && worded(entry.content).id === id;
  return isTheRule && latest.payload.bases?.length === 1 ? entry : undefined;
}

function proposeRule(
  action: Action,
  rules: SameRule,
  cited: Citation[],
  { entry, revises }: Base,
): Promise<Revision> {
  const [{ text, origin }] = rules;
  const isOther = ({ path }: { path: string }) => rules.every((rule) => rule.origin.path !== path);
  const memory = {
    ...(entry ?? newFact(text, action.call.actor)),
    citations: [...cited, ...(entry?.citations?.filter(isOther) ?? [])],
    imported_from: [
      ...rules.map((rule) => rule.origin),
      ...(entry?.imported_from?.filter(isOther) ?? []),
    ],
  };
  const patterns = patternsOf(memory);
  const description = [
    `From ${cited.map(placeOf).join(", ")}.`,
    patterns.length > 0 && `It applies to ${patterns.map((each) => `\`${each}\``).join(", ")}.`,
  ];
  return proposeChange(action, [{ type: "memory", memory }], {
    title: asTitle(withHeading(memory, memory.summary)),
    description: description.filter(Boolean).join(" "),
    // The inbox groups by this, and selects a group with one tick.
    origin: origin.path,
    revises,
    lane: [memory.id],
  });
}
