import { join } from "node:path";
import { expect, test } from "vitest";
import { drivers } from "./drivers.js";
import { lacksClients, machine } from "./machine.js";

test.skipIf(lacksClients).for([
  ["claude-code", "plugin", (folder) => ["--plugin-dir", folder]],
  ["gemini-cli", ".gemini/extensions/countersign", () => []],
])("%s runs the hooks from a plugin, with no file in the project", async ([name, path, load]) => {
  const client = drivers[name];
  const here = machine();
  const folder = join(here.home, path);
  await here.countersign("setup", name, "--plugin", folder, "--yes");
  expect(here.repo.git("status", "--porcelain")).toBe("");
  client.trust(here);

  const run = here.start([...client.words("Add a farewell"), ...load(folder)], client.env);
  run.stdin.end();
  expect(await run.hear()).toContain("# Countersign context");
  await run.step(client.create(join(here.repo.root, "farewell.txt"), "bye\n"));
  run.reply({ text: "All done." });
  // Without --wait, the turn ends with no decision.
  expect(await run.exited).toBe(0);
  expect((await here.person("diff", (await here.waiting()).id)).patch).toContain("+bye");
});
