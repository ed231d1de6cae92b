import * as z from "zod";
import { slug, snapshotEventOf } from "../event.ts";
import { serviceText, serviceTime } from "../service.ts";

/** Only fields that both the REST API and webhooks carry, so that either gives the same event. */

const PAGE = /([^/]+\/[^/]+)\/(issues|pull)\/(\d+)(#.*)?$/;
const account = z.object({ login: z.string() }).nullish();
const written = z.object({ html_url: z.string().regex(PAGE), body: serviceText, user: account });

/** A pull request too: listed as an issue, it has its merge under `pull_request`. */
export const issue = written.extend({
  number: z.int(),
  title: serviceText,
  state: z.string(),
  updated_at: serviceTime,
  labels: z.array(z.object({ name: z.string() })).default([]),
  assignees: z.array(account).nullish(),
  draft: z.boolean().nullish(),
  merged_at: z.string().nullish(),
  pull_request: z.object({ merged_at: z.string().nullish() }).nullish(),
});

export const comment = written.extend({ updated_at: serviceTime, path: z.string().optional() });

export const review = written.extend({ state: z.string(), submitted_at: serviceTime.nullish() });

export function issueEvent(place: string, seen: z.output<typeof issue>, ending?: string) {
  const { name, isPullRequest, ...about } = aboutPage(place, seen.html_url);
  const isMerged = seen.merged_at ?? seen.pull_request?.merged_at;
  const unmerged = seen.draft && seen.state === "open" ? "draft" : seen.state;
  const status = ending ?? (isMerged ? "merged" : unmerged);
  const field = isPullRequest ? "pull_request" : "issue";
  return snapshotEventOf(
    {
      ...about,
      kind: `github.${field}`,
      at: seen.updated_at,
      // A listing does not say who made the last change.
      actor: "system.github",
      summary: `${name} is ${status}: ${seen.title}`,
      record: { ...about.record, summary: seen.title },
    },
    field,
    {
      status,
      title: seen.title,
      body: seen.body,
      labels: seen.labels.map((label) => label.name).sort(),
      assignees: (seen.assignees ?? []).flatMap((each) => each?.login ?? []).sort(),
    },
  );
}

export function commentEvent(place: string, seen: z.output<typeof comment>, isDeleted = false) {
  const { name, ...about } = aboutPage(place, seen.html_url);
  const { body, path, updated_at: at } = seen;
  const actor = actorOf(seen);
  const summary = isDeleted
    ? `A comment on ${name} was deleted`
    : `${actor} commented on ${name}: ${body}`;
  const change = { ...about, kind: "github.comment", at, actor, summary };
  return snapshotEventOf(change, "latest_comment", isDeleted ? null : { body, path });
}

/** A review that is still pending is its author's alone. */
export function reviewEvents(place: string, seen: z.output<typeof review>) {
  const { body, submitted_at: at } = seen;
  if (!at) return [];
  const { name, ...about } = aboutPage(place, seen.html_url);
  const [actor, verdict] = [actorOf(seen), seen.state.toLowerCase()];
  const summary = `${actor} reviewed ${name} (${verdict}) ${body}`;
  const change = { ...about, kind: "github.review", at, actor, summary };
  return [snapshotEventOf(change, "latest_review", { verdict, body })];
}

function actorOf({ user }: z.output<typeof written>): string {
  return `github:${user?.login ?? "ghost"}`;
}

/** The record and the object go by the source's `place`, which outlasts a rename on GitHub. */
function aboutPage(place: string, url: string) {
  const [, repository = "", section, number] = PAGE.exec(url) ?? [];
  const name = `${repository}#${number}`;
  const id = slug(`github.${place.replace("/", ".")}.${number}`);
  return {
    system: "github",
    object: repository.toLowerCase() === place ? url : url.replace(`/${repository}/`, `/${place}/`),
    refs: [url],
    record: { id, type: "obligation", summary: name },
    name,
    isPullRequest: section === "pull",
  };
}
