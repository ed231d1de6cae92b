import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { everythingCounts, type Judge, type JudgeFor } from "../views/judge.ts";
import type { Trust, TrustSettings } from "./trust.ts";
import type { Catalogue, Workspace } from "./workspace.ts";

/** What is written here counts as it is, unless the user requires enrolled keys. */
export function judgeFor({ trust, catalogue }: Pick<Workspace, "trust" | "catalogue">): JudgeFor {
  return async (hasArrivals) =>
    hasArrivals || (await trust.settings()).requireEnrolled
      ? judgeOf(await trust.current(), await catalogue())
      : everythingCounts;
}

/** Runs `work` on the store as it reads under other settings, such as another pinned ref. */
export async function underTrust<T>(
  workspace: Workspace,
  changes: TrustSettings,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const trust = await workspace.trust.current(changes);
  const source = { ...workspace.trust, current: async () => trust };
  const judge = judgeOf(trust, await workspace.catalogue());
  return workspace.views.under(judge, (views) =>
    views.read((db) => work({ ...workspace, db, views, trust: source })),
  );
}

export async function provenanceOf({ ledger, trust }: Workspace, id: string) {
  const event =
    (await ledger.findById(id)) ??
    fail("NOT_FOUND", `The ledger has lost event ${shortId(id)}.`, "Run `countersign verify`.");
  return (await trust.current()).provenanceOf(event);
}

function judgeOf(trust: Trust, catalogue: Catalogue): Judge {
  const guarded = catalogue.events.filter((type) => "needsAuthority" in type);
  const types = guarded.map(({ type }) => type);
  return {
    types,
    fingerprint: [trust.fingerprint, ...types].join(),
    counts: (event) =>
      !guarded.find(({ type }) => type === event.type)?.needsAuthority?.(event, catalogue) ||
      trust.counts(event),
  };
}
