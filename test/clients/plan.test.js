import { describe, expect, test } from "vitest";
import { claudeCode } from "./drivers.js";
import { lacksClients, machine } from "./machine.js";

describe.skipIf(lacksClients)("Claude Code's plan mode, in a terminal", () => {
  test("a plan waits for the person, comes back revised, and is approved with notes", async () => {
    const here = machine();
    const { person, waiting, countersign } = here;
    await countersign("setup", "claude-code", "--yes");
    claudeCode.trust(here);
    const line = "stty cols 120 rows 40; claude --permission-mode plan 'Plan a farewell'";
    const env = { ...claudeCode.env, TERM: "xterm", SHELL: "/bin/sh" };
    const run = here.start(["script", "--quiet", "--command", line, "/dev/null"], env);
    const { step } = run;
    const [planFile] = /\/[\w./-]+\/plans\/[\w-]+\.md/.exec(await run.hear());
    expect(await step(claudeCode.call("context", {}))).toContain("# Countersign context");

    /** Gives the proposal, and what the model hears once it has been decided. */
    async function present(plan) {
      await step(claudeCode.create(planFile, plan));
      const heard = step({ tool: "ExitPlanMode", input: {} });
      return { ...(await waiting()), heard };
    }

    const first = await present("# A farewell\n\n1. Shout it.\n");
    await person("request-changes", first.id, "-m", "Do not shout");
    expect(await first.heard).toContain("Do not shout");

    const second = await present("# A farewell\n\n1. Say it softly.\n");
    expect(second.id).toBe(first.id);
    await person("accept", second.revisionId, "-m", "Keep it short");
    const approval = await second.heard;
    expect(approval).toContain("approved your plan");
    expect(approval).toContain("Keep it short");
  });
});
