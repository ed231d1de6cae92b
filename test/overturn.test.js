import { expect, test } from "vitest";
import { as, PERSON } from "./support/cli.js";
import { openReview } from "./support/review.js";

test("the command line overturns an acceptance only after a yes, alone or in bulk", async () => {
  const { repo, revise, read, revision } = await openReview();
  const other = (await revise("another\n", { new: true })).revisionId;
  const you = as(repo.root, PERSON);
  await you("reject", revision);
  expect(await you("accept", revision)).toMatchObject({ status: "accepted" });

  expect((await you("reject", revision)).error).toMatchObject({
    code: "CONFIRMATION_REQUIRED",
    message: expect.stringContaining("would overturn"),
  });
  expect((await you("reject", revision, other)).results).toMatchObject([
    { error: { code: "CONFIRMATION_REQUIRED" } },
    { decided: { status: "rejected" } },
  ]);
  expect((await read()).status).toBe("accepted");

  expect(await you("reject", revision, "--yes")).toMatchObject({ status: "rejected" });
});
