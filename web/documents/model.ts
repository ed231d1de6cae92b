import type { Output } from "../api/client.ts";
import { withQuery } from "../ui/link.tsx";

export type Document = Output<"doc.show">;
export type Version = Document["versions"][number];
export type Lineage = Output<"doc.lineage">;
export type Run = Output<"run.list">["runs"][number];

/** With no `before`, the page compares a version with its parent. */
export function compareHref(documentId: string, after: string, before?: string): string {
  return withQuery(`/documents/${documentId}/compare`, { before, after });
}

export function versionName({ versions }: Document, id: string): string {
  return `version ${versions.find((version) => version.id === id)?.number}`;
}
