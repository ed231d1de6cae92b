import { expect, test, vi } from "vitest";
import { openReview } from "../../../test/support/review.js";

test("the inventory names the largest content, counts it once, and forgets what is erased", async () => {
  const { workspace, repo, person, agent } = await openReview();
  repo.write({ "data/big.csv": "x".repeat(50_000) });
  const { revisionId } = await agent("propose", {});
  const read = vi.spyOn(workspace.ledger, "content");
  const plain = await person("status");
  expect([plain.inventory, read.mock.calls]).toEqual([null, []]);

  const inventory = async () => (await person("status", { inventory: true })).inventory;
  expect((await inventory()).bytes.ledger).toBeGreaterThan(50_000);
  const [largest] = (await inventory()).largest;
  expect(largest).toMatchObject({ name: "data/big.csv", bytes: 50_000, eventId: revisionId });
  repo.write({ "pay.js": "again\n" });
  await agent("propose", {});
  const [revisions] = (await inventory()).types;
  expect(revisions).toMatchObject({ type: "revision.proposed", events: 3 });
  expect(Math.floor(revisions.contentBytes / 50_000)).toBe(1);

  await person("erase", { id: largest.ref });
  expect((await inventory()).largest[0].bytes).toBeLessThan(50_000);
});

test("an engine's address is shown without its password", async () => {
  const { workspace, person } = await openReview();
  workspace.place.engine = ["postgres://app", "hidden@db/ledger"].join(":");
  expect((await person("status")).engine).toBe("postgres://app@db/ledger");
});
