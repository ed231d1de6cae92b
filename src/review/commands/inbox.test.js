import { expect, test } from "vitest";
import { asHere, runHere } from "../../../test/support/in-process.js";
import { openReview } from "../../../test/support/review.js";

test("`accept` takes the id that `inbox` prints, also in a later round", async () => {
  const { repo, revise } = await openReview();
  const { revisionId, revisionNumber } = await revise("another\n");
  expect(revisionNumber).toBe(2);
  const [id] = (await runHere(repo.root, ["inbox"])).stdout.split(" ");
  expect(await asHere(repo.root)("accept", id)).toMatchObject({ revisionId, status: "accepted" });
});

test("an unknown kind is wrong usage", async () => {
  const { repo } = await openReview();
  const { stderr, exitCode } = await runHere(repo.root, ["inbox", "--kind", "nope"]);
  expect([stderr, exitCode]).toEqual([expect.stringContaining("code, document, state"), 2]);
});
