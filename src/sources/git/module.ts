import { statSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, resolve } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { sha256 } from "../../base/hash.ts";
import { readOnlyDeclaration } from "../declaration.ts";
import { oneLine, slug, sourceEventOf } from "../event.ts";
import type { Connection, Page, SourceModule } from "../module.ts";
import { type Commit, commitsBetween, type Tag, tagsOf, tipsOf } from "./read.ts";

const PAGE_EVENTS = 500;

/** The commits that were read up to, digests of the tags that were seen, and the latest time. */
interface Position {
  tips: string[];
  tags: string[];
  latest?: string;
}

export default {
  declaration: readOnlyDeclaration({
    connectorType: "git",
    description: "The commits, merges and tags of a git repository on this machine.",
    accessModes: ["local_sync"],
    options: {
      branches: "the branches to follow, such as main,origin/release/*; by default all local ones",
      since: "a day, such as 2026-03-01, before which history is left out",
      project: "the name of the record that it suggests; by default the repository's",
    },
    preflight: "Lists the repository's branches and tags.",
    freshness: {
      watermarkBasis: "source_event",
      staleAfterSeconds: 24 * 60 * 60,
      refreshBeforeExternalAction: false,
    },
    reads: "Commits, merges and tags, as of the clone's last fetch.",
    correction: "Make another commit; those that were seen stay as evidence.",
    question: "What changed in the code?",
    gapBehaviour: "Recent commits may be missing.",
  }),

  async configure({ place = ".", options, cwd }) {
    if (options.since && !z.iso.date().safeParse(options.since).success) {
      fail("INVALID_INPUT", `since: "${options.since}" is not a day.`, "Write it as 2026-03-01.");
    }
    const folder = await requireRepository(resolve(cwd, place));
    const root = (await askGit(["rev-parse", "--show-toplevel"], { cwd: folder })) || folder;
    // Clones lie in folders of any name, but agree on their origin's.
    const origin = await askGit(["config", "--get", "remote.origin.url"], { cwd: root });
    const named = /([^/:\\]+?)(\/?\.git)?\/*$/.exec(origin?.replace(/[?#].*/, "") ?? "")?.[1];
    const project = named ?? basename(root, ".git");
    return { place: await realpath(root), options: { project, ...options } };
  },

  async preflight({ place, options }) {
    await requireRepository(place);
    const [tips, tags] = await Promise.all([tipsOf(place, options.branches), tagsOf(place)]);
    return `Branch tips: ${tips.length}. Tags: ${tags.length}.`;
  },

  pull,
} satisfies SourceModule;

async function* pull({ place, options }: Connection, cursor?: string): AsyncGenerator<Page> {
  await requireRepository(place);
  const { project = basename(place), branches, since = "" } = options;
  const before: Position = cursor ? JSON.parse(cursor) : { tips: [], tags: [] };
  const [tips, tags] = await Promise.all([tipsOf(place, branches), tagsOf(place)]);
  const seen = new Set(before.tags);
  async function* news() {
    for await (const commit of commitsBetween(place, before.tips, tips)) {
      yield commitEvent(project, commit);
    }
    for (const tag of tags) if (!seen.has(digestOf(tag))) yield tagEvent(project, tag);
  }

  let { latest } = before;
  const events = [];
  for await (const event of news()) {
    if (event.occurred_at < since) continue;
    if (!latest || event.occurred_at > latest) latest = event.occurred_at;
    if (events.push(event) === PAGE_EVENTS) yield { events: events.splice(0) };
  }
  const after: Position = { tips, tags: tags.map(digestOf), latest };
  yield { events, cursor: JSON.stringify(after), watermark: latest };
}

function digestOf({ name, object }: Tag): string {
  return sha256(`${object} ${name}`).slice(0, 16);
}

async function requireRepository(folder: string): Promise<string> {
  const isFolder = statSync(folder, { throwIfNoEntry: false })?.isDirectory();
  if (isFolder && (await askGit(["rev-parse", "--git-dir"], { cwd: folder }))) return folder;
  return fail(
    "NOT_FOUND",
    `${folder} is not a git repository.`,
    "Add the source with the folder of a clone on this machine.",
  );
}

function commitEvent(project: string, { hash, parents, email, at, message }: Commit) {
  const headline = oneLine(`${hash.slice(0, 10)} ${message.split("\n", 1)[0]}`);
  const isMerge = parents.length > 1;
  return sourceEventOf({
    ...about(project, email, at),
    kind: isMerge ? "git.merge" : "git.commit",
    identity: `commit:${hash}`,
    summary: `${isMerge ? "Merge" : "Commit"} ${headline}`,
    refs: [`git:commit:${hash}`],
    details: {
      object_ref: `git:${project}`,
      field: "latest_commit",
      old_value: parents[0] ?? null,
      new_value: headline,
      payload_summary: message,
      parents,
    },
  });
}

function tagEvent(project: string, { name, object, target, email, at, message }: Tag) {
  return sourceEventOf({
    ...about(project, email, at),
    kind: "git.tag",
    identity: `tag:${name}:${object}`,
    summary: `Tag ${name} at ${target.slice(0, 10)}: ${message}`,
    refs: [`git:tag:${name}`],
    details: {
      object_ref: `git:${project}`,
      field: "latest_tag",
      old_value: object,
      new_value: name,
      target,
    },
  });
}

function about(project: string, email: string, at: Date) {
  const record = {
    id: `project.${slug(project)}`,
    type: "project",
    summary: `The ${project} repository`,
  };
  return { system: "git", actor: `git:${email || "unknown"}`, at, record };
}
