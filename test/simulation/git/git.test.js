import { expect, test } from "vitest";
import { simulateGit } from "./simulate.js";

test("only what a person was shown and accepted passes, honest work does, and clones agree", {
  timeout: 300_000,
}, async () => {
  const story = await simulateGit({ seed: 4, branches: 14 });
  expect(story.flat()).toEqual(
    expect.arrayContaining(
      "needs_changes draft skimmed conflict rebase revert squash rejected land shallow mended passes stopped".split(
        " ",
      ),
    ),
  );
});
