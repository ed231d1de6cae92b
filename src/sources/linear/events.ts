import * as z from "zod";
import { slug, snapshotEventOf } from "../event.ts";
import { serviceText, serviceTime } from "../service.ts";

/** Only fields that both queries and webhooks carry, so that either gives the same event. */

export const ISSUE_FIELDS =
  "id identifier previousIdentifiers updatedAt title description priority trashed state { name } assignee { name }";
export const COMMENT_FIELDS =
  "id updatedAt body user { id } issue { identifier previousIdentifiers }";

const dated = z.object({ id: z.string(), updatedAt: serviceTime });

/** An issue gets a new identifier in each team that it moves to. */
export const identifiers = z.object({
  identifier: z.string(),
  previousIdentifiers: z.array(z.string()).default([]),
});

export const issue = dated.extend({
  ...identifiers.shape,
  title: serviceText,
  description: serviceText,
  priority: z.number(),
  trashed: z.boolean().nullish(),
  state: z.object({ name: z.string() }),
  assignee: z.object({ name: z.string() }).nullish(),
});

export const comment = dated.extend({
  body: serviceText,
  user: z.object({ id: z.string() }).nullish(),
  issue: identifiers.nullish(),
});

export function issueEvents(seen: z.output<typeof issue>, isRemoved = false) {
  const { id, identifier, title, description, priority } = seen;
  const status = isRemoved || seen.trashed ? "deleted" : seen.state.name;
  const change = {
    system: "linear",
    kind: "linear.issue",
    object: `linear:issue:${id}`,
    at: seen.updatedAt,
    // A query does not say who made the last change.
    actor: "system.linear",
    summary: `${identifier} is ${status}: ${title}`,
    refs: [`linear:issue:${identifier}`],
    record: recordOf(seen, title),
  };
  const assignee = seen.assignee?.name ?? null;
  return [snapshotEventOf(change, "issue", { status, title, description, priority, assignee })];
}

/** Projects and documents have comments too; those are left out. */
export function commentEvents(seen: z.output<typeof comment>, isRemoved = false) {
  if (!seen.issue) return [];
  const { identifier } = seen.issue;
  const object = `linear:comment:${seen.id}`;
  const change = {
    system: "linear",
    kind: "linear.comment",
    object,
    at: seen.updatedAt,
    actor: seen.user ? `linear:user:${seen.user.id}` : "system.linear",
    summary: `A comment on ${identifier}${isRemoved ? " was deleted" : `: ${seen.body}`}`,
    refs: [object],
    record: recordOf(seen.issue, identifier),
  };
  return [snapshotEventOf(change, "latest_comment", isRemoved ? null : { body: seen.body })];
}

function recordOf(about: z.output<typeof identifiers>, summary: string) {
  const first = about.previousIdentifiers[0] ?? about.identifier;
  return { id: `linear.${slug(first)}`, type: "obligation", summary };
}
