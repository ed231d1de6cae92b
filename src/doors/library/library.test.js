import { expect, test } from "vitest";
import { AGENT } from "../../../test/support/cli.js";
import { openReview } from "../../../test/support/review.js";
import { refusal } from "../../../test/support/store.js";
import { openCountersign } from "./index.ts";

async function take(events, count) {
  const taken = [];
  for await (const event of events) if (taken.push(event) === count) break;
  return taken;
}

test("a subscription hears another connection's writes, and resumes where it stopped", async () => {
  const { cwd, person, proposal } = await openReview();
  const countersign = await openCountersign({ cwd, actor: AGENT });
  const heard = take(await countersign.subscribe(), 1);
  for (const message of ["One", "Two", "Three"]) await person("comment", { proposal, message });
  const [first] = await heard;
  const rest = await take(await countersign.subscribe({ after: first.position }), 2);
  expect([first, ...rest].map(({ headline }) => headline)).toEqual(["One", "Two", "Three"]);
  await countersign.close();
});

test("closing ends waits and subscriptions, keeps a write in flight, and refuses what follows", async () => {
  const { cwd, proposal, read } = await openReview();
  const countersign = await openCountersign({ cwd, actor: AGENT });
  const heard = take(await countersign.subscribe({ types: ["decision.made"] }), 1);
  const waiting = countersign.run("wait", { proposal });
  const writing = countersign.run("comment", { proposal, message: "Last" });
  await countersign.close();
  expect([await heard, (await waiting).status]).toEqual([[], "open"]);
  expect((await read()).comments).toMatchObject([{ id: (await writing).commentId }]);
  expect(await refusal(countersign.run("inbox"))).toBe("STORE_CLOSED");
});
