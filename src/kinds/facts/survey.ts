import { dirname, join } from "node:path";
import { limits } from "../../base/limits.ts";
import { placeOf } from "../../review/lines.ts";
import type { Citation, cite } from "./citation.ts";
import type { CodeTree } from "./code-tree.ts";
import { type Stamps, stampOf } from "./stamp.ts";
import { type Finding, traceCitation } from "./trace-citation.ts";

export interface Survey {
  stamps: Stamps;
  /** Why the fact is stale here, if it is. */
  reason: string | null;
  /** The citations as they read now, unless this checkout cannot tell. */
  renewed?: Citation[];
}

export async function survey(
  tree: CodeTree,
  citations: Citation[],
  citeAgain: typeof cite,
): Promise<Survey> {
  const stamps: Stamps = {};
  const traced: { cited: Citation; finding: Finding }[] = [];
  for (const cited of citations) {
    const finding = await traceCitation(tree, cited);
    traced.push({ cited, finding });
    for (const path of [cited.path, finding.path]) {
      stamps[join(tree.root, path)] = tree.file(path).stamp;
    }
    if (finding.state !== "intact" && finding.state !== "changed") {
      // It may turn up in a file that cannot be named yet.
      for (const path of [dirname(join(tree.root, cited.path)), await tree.indexFile()]) {
        if (path) stamps[path] = stampOf(path);
      }
    }
  }
  const reasons = traced.flatMap(({ cited, finding }) => describe(cited, finding) ?? []);
  const reason = reasons.join(" ") || null;
  if (!traced.some(({ finding }) => finding.state === "changed" || finding.state === "gone")) {
    const isIntact = traced.every(({ finding }) => finding.state === "intact");
    return { stamps, reason, renewed: isIntact ? citations : undefined };
  }
  const renewed = traced.map(async ({ cited, finding: { state, path, span } }) => {
    if (state === "absent" || state === "unknown") return cited;
    const now = state === "gone" ? undefined : await citeAgain(tree, path, span);
    return now && Buffer.byteLength(now.quote) <= limits.commentBytes ? now : [];
  });
  return { stamps, reason, renewed: (await Promise.all(renewed)).flat() };
}

function describe(cited: Citation, { state, path }: Finding): string | undefined {
  const code = `The code cited at ${placeOf(cited)}`;
  switch (state) {
    case "intact":
    case "unknown":
      return undefined;
    case "changed":
      return `${code} has changed${path === cited.path ? "" : `, and is now in ${path}`}.`;
    case "gone":
      return `${code} is gone.`;
    case "absent":
      return `${code} is that of ${cited.branch ?? "another checkout"}, and is not on this branch.`;
  }
}
