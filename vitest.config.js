import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { noSkips } from "./test/support/no-skips.js";

const SLOW = /\/test\/(install|browser\/|simulation\/)|conformance|convergence/;

/** Without timings Vitest goes by size, so a short, slow file would run alone at the end. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((one, other) => rank(one) - rank(other));
  }
}

export default defineConfig({
  test: {
    include: ["{src,web,test}/**/*.test.js"],
    globalSetup: ["test/support/run-setup.js"],
    setupFiles: ["test/support/isolate.js"],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // Loading the whole product anew for each file would take longer than most files do.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    // One more than there are cores, since tests also wait: for a disk, a lock or a server.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SlowFirst },
    reporters: process.env.CI ? ["default", noSkips] : ["default"],
  },
});
