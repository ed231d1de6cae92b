import { oneLine, slug, sourceEventOf } from "../event.ts";
import type { Commit, Tag } from "./read.ts";

export function commitEvent(project: string, { hash, parents, email, at, message }: Commit) {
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

export function tagEvent(project: string, { name, object, target, email, at, message }: Tag) {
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
