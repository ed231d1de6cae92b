import { useQuery } from "@tanstack/react-query";
import { type Output, read, readText } from "../api/client.ts";
import { withQuery } from "../ui/link.tsx";
import { type Row, rowsOf } from "./rows.ts";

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

export interface Comparison {
  titles: [before: string, after: string];
  rows: Row[];
  hunkCount: number;
}

/** Takes two versions or revisions. The server does the comparing, so the page never stalls on it. */
export function useComparison(before: string, after: string) {
  return useQuery({
    queryKey: ["immutable", "comparison", before, after],
    structuralSharing: false,
    async queryFn({ signal }): Promise<Comparison> {
      const compared = await read("doc.compare", { before, after }, signal);
      const texts = await Promise.all([
        readText(compared.before.bodyRef, signal),
        readText(compared.after.bodyRef, signal),
      ]);
      return {
        titles: [compared.before.title, compared.after.title],
        rows: rowsOf(compared, ...texts),
        hunkCount: compared.hunks.length,
      };
    },
  });
}
