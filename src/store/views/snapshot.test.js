import { expect, test, vi } from "vitest";
import * as z from "zod";
import { openReview } from "../../../test/support/review.js";
import { openTestStore } from "../../../test/support/store.js";
import { daysView } from "../../evidence/stream/days-view.ts";
import { invoke } from "../workspace/operation.ts";
import { countOf } from "./events.ts";

const reading = ({ workspace, cwd }, run) =>
  invoke(
    { name: "read", access: "read", input: z.object({}), run: (call) => run(call.workspace.db) },
    { workspace, cwd, actor: "agent:reader" },
    {},
  );

const tally = (db) => [countOf(db, "events"), countOf(db, "proposals WHERE waiting")];

test.each(["this", "another"])("no answer straddles a commit on %s connection", async (whose) => {
  const review = await openReview();
  const { person } = whose === "this" ? review : await openTestStore(review.cwd);
  const seen = await reading(review, async (db) => {
    const before = tally(db);
    await person("decide", { revision: review.revision, value: "rejected" });
    return [before, tally(db), tally(await db.refresh())];
  });
  expect(seen).toEqual([
    [1, 1],
    [1, 1],
    [2, 0],
  ]);
});

test("a read starts over if a commit slips in while it folds a view on demand", async () => {
  const review = await openReview();
  const rival = vi
    .fn()
    .mockImplementationOnce(() =>
      review.agent("comment", { proposal: review.proposal, message: "Meanwhile" }),
    );
  const seen = await reading(review, async (db) => {
    const before = countOf(db, "events");
    await rival();
    return [before, countOf(await db.including(daysView), "events")];
  });
  expect(seen).toEqual([2, 2]);
});

test("an operation that waits leaves the WAL free to be emptied", async () => {
  const { person, agent, proposal, revision } = await openReview();
  const waiting = agent("wait", { proposal });
  await vi.waitUntil(async () => (await person("inbox")).items[0].blocked.length > 0);
  await person("compact");
  await person("decide", { revision, value: "rejected" });
  expect((await waiting).status).toBe("rejected");
});
