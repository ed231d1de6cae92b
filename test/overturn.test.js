import { expect, test } from "vitest";
import { as, PERSON } from "./support/cli.js";
import { openReview } from "./support/review.js";
import { refusal } from "./support/store.js";

test("the command line overturns an acceptance only after a yes, alone or in bulk", async () => {
  const { repo, revise, read, revision } = await openReview();
  const other = (await revise("another\n", { new: true })).revisionId;
  const you = as(repo.root, PERSON);
  await you("reject", revision);
  expect(await you("accept", revision)).toMatchObject({ status: "accepted" });

  expect((await you("reject", revision)).error).toMatchObject({
    code: "CONFIRMATION_REQUIRED",
    message: expect.stringMatching(/would overturn.*commit stays/),
  });
  expect((await you("reject", revision, other)).results).toMatchObject([
    { error: { code: "CONFIRMATION_REQUIRED" } },
    { decided: { status: "rejected" } },
  ]);
  expect((await read()).status).toBe("accepted");

  expect(await you("reject", revision, "--yes")).toMatchObject({ status: "rejected" });
});

test("a proposal's id is enough to change one's mind, until another revision arrives", async () => {
  const { revise, person, proposal } = await openReview();
  const decide = (revision, value) => person("decide", { revision, value, overturn: true });
  const { revisionId } = await revise("second\n");
  await decide(revisionId, "accepted");
  expect(await decide(proposal, "needs_changes")).toMatchObject({ revisionId });
  await revise("third\n");
  expect(await refusal(decide(proposal, "accepted"))).toBe("STALE_REVISION");
});
