import { useEffect, useState } from "react";
import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import type { Decision } from "../review/model.ts";
import { forgetSent } from "../review/unsent.ts";
import { usePreview } from "../review/use-decision.ts";
import { discardDraft } from "../ui/composer.tsx";

export type Item = Output<"inbox">["items"][number];
export type Selection = ReturnType<typeof useSelection>;
type Result = Output<"withdraw.each">["results"][number];

interface Failure {
  item: Item;
  error: NonNullable<Result["error"]>;
  /** The decision that was refused; none for a withdrawal. */
  value?: Decision["value"];
}

export const REASON_DRAFT = "inbox-reason";

/** Outlives the page, so that the ticks are still there after a look at one proposal. */
let lastTicked: Item[] = [];

/**
 * Holds each item as it was when ticked, so a revision that arrives later is never the one decided.
 * A tick counts only while its row is `listed`, and nobody has decided it since.
 */
export function useSelection(listed: Item[]) {
  const [ticked, setTicked] = useState(lastTicked);
  useEffect(() => {
    lastTicked = ticked;
  }, [ticked]);
  const [failures, setFailures] = useState<Failure[]>([]);
  const [choice, setChoice] = useState<Decision["value"] | "withdrawn">();

  const statuses = new Map(listed.map(({ id, status }) => [id, status]));
  const chosen = ticked.filter(({ id, status }) => statuses.get(id) === status);
  const revisions = chosen.map(({ revisionId }) => revisionId);
  const preview = usePreview(revisions, { inBulk: true });

  /** What was refused stays ticked for another try, unless its revision is a past one. */
  function settle(results: Result[], value?: Decision["value"]) {
    const failed = chosen.flatMap((item) => {
      const error = results.find(({ revision }) => revision === item.revisionId)?.error;
      return error ? { item, error, value } : [];
    });
    const done = results
      .filter(({ error }) => !error || error.code === "STALE_REVISION")
      .map(({ revision }) => revision);
    setTicked((all) => all.filter(({ revisionId }) => !done.includes(revisionId)));
    setFailures(failed);
    setChoice(undefined);
    if (failed.length === 0) discardDraft(REASON_DRAFT);
  }

  return {
    chosen,
    choice: chosen.length > 0 ? choice : undefined,
    setChoice,
    preview,
    failures: failures.filter(
      ({ item, value }) => !value || preview(item.revisionId, value)?.refusal !== null,
    ),
    decide: useAction("decide.each", "inbox", ({ results }, { value, comments }) => {
      for (const { revision, decided } of results) {
        if (decided) forgetSent(decided.proposalId, comments?.[revision]);
      }
      settle(results, value);
    }),
    withdraw: useAction("withdraw.each", "inbox", ({ results }) => settle(results)),
    has: ({ id }: Item) => chosen.some((item) => item.id === id),
    set(items: Item[], selected: boolean) {
      const ids = new Set(items.map(({ id }) => id));
      const held = new Set(chosen.map(({ id }) => id));
      const next = selected
        ? [...chosen, ...items.filter(({ id }) => !held.has(id))]
        : chosen.filter(({ id }) => !ids.has(id));
      setTicked(next);
      setFailures(failures.filter(({ item }) => !ids.has(item.id)));
      if (chosen.length === 0) setChoice(undefined);
    },
  };
}
