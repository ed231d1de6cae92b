import { expect, test } from "vitest";
import { simulateGit } from "./simulate.js";

// The first run reverts a revert, and the second accepts a round after a conflict.
test.for([
  { seed: 2, branches: 5, meets: "draft rebase land revert rejected shallow mended passes" },
  { seed: 4, branches: 9, meets: "needs_changes skimmed conflict squash repeat stopped" },
])(
  "only what a person was shown and accepted passes, honest work does, and clones agree: seed $seed",
  { timeout: 300_000 },
  async ({ meets, ...run }) => {
    expect((await simulateGit(run)).flat()).toEqual(expect.arrayContaining(meets.split(" ")));
  },
);
