import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { CLI } from "../../../test/support/cli.js";
import { scratchFolder } from "../../../test/support/folders.js";
import { openTestStore } from "../../../test/support/store.js";

test("a hook whose input stays open with no event prints the context of the folder that is named", async () => {
  const { cwd, agent, person } = await openTestStore();
  const { revisionId: revision } = await agent("remember", { text: "Amounts are cents" });
  await person("decide", { revision, value: "accepted" });
  const child = spawn(process.execPath, [CLI, "-C", cwd, "hook", "claude-code"], {
    cwd: scratchFolder(),
  });
  onTestFinished(() => child.kill());
  expect(await text(child.stdout)).toContain("Amounts are cents");
});
