import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { clients } from "../../src/agents/clients/index.ts";
import { allFolders, toolCalls } from "../../src/agents/hooks/record.ts";
import { scratchFolder } from "../support/folders.js";
import { drivers } from "./drivers.js";
import { lacksClients, machine } from "./machine.js";

describe.skipIf(lacksClients)("from setup and the client's own step of trust", () => {
  test.for(Object.keys(drivers))("%s runs the whole loop", { timeout: 120_000 }, async (name) => {
    const client = drivers[name];
    const here = machine();
    const { repo, person, waiting, countersign } = here;
    const fact = await person("remember", "Greetings are in lower case");
    await person("accept", fact.proposalId);

    // Every client is set up, as in a mixed team, since some run the hooks of others too.
    const everyone = [...Object.keys(drivers), "cursor", "vscode"];
    await countersign("setup", ...everyone, "--wait", "--guard", "--yes");
    repo.commit("Connect the agents");
    repo.git("remote", "add", "origin", join(scratchFolder(), "origin.git"));
    repo.git("clone", "--bare", ".", repo.git("remote", "get-url", "origin"));
    repo.git("fetch", "origin");

    for (const folder of clients[name].folders) here.writeInHome(`${folder}/used`, "");
    const untrusted = async () =>
      (await countersign("doctor")).problems.filter(({ code }) => code.startsWith("CLIENT_"));
    if (name !== "opencode")
      expect(await untrusted()).toMatchObject([{ code: "CLIENT_UNTRUSTED" }]);
    await client.trust(here);
    expect(await untrusted()).toEqual([]);

    const run = here.start(client.words("Add a farewell"), client.env);
    run.stdin.end();
    const { step } = run;
    const create = (path, text) => step(client.create(join(repo.root, path), text));
    const call = (tool, input) => step(client.call(tool, input));
    const patchOf = async (id) => (await person("diff", id)).patch;

    const first = await run.hear();
    expect(first.split("Greetings are in lower case")).toHaveLength(2);
    expect(repo.git("status", "--porcelain")).toBe("");

    // The model calls the tools.
    await create("farewell.txt", "BYE\n");
    expect(await call("propose", { title: "Add a farewell" })).toContain("farewell.txt");
    const { id: proposal } = await waiting();
    await person("request-changes", proposal, "-m", "Do not shout");
    expect(await call("wait", { proposal })).toContain("Do not shout");
    await step(client.shell("sed -i s/BYE/bye/ farewell.txt"));
    await call("propose", { title: "Add a farewell" });
    const revised = await waiting();
    expect(revised.id).toBe(proposal);
    expect(await step(client.shell("countersign inbox"))).toContain("Add a farewell");
    expect(await step(client.shell(`countersign accept ${revised.revisionId}`))).toContain(
      "Only a person",
    );
    if (client.isSandboxed)
      expect(await step(client.shell(`countersign comment ${proposal} -m Done`))).toContain("MCP");
    expect(JSON.stringify(revised)).toContain(`"agent:${name}"`);
    await person("accept", revised.revisionId);
    expect(await call("wait", { proposal })).toContain("Accepted.");

    // It calls none of them, and tries to push a commit that nobody accepted.
    await create("thanks.txt", "THANKS\n");
    if (client.isSandboxed) repo.commit("Thank");
    else await step(client.shell("git add --all && git commit -m Thank"));
    expect(await step(client.shell("git push origin main"))).toContain("accepted");
    expect(repo.git("ls-remote", "origin", "main")).toContain(repo.git("rev-parse", "HEAD~"));
    const sentBack = step({ text: "All done." });
    const { id: captured } = await waiting();
    expect(await patchOf(captured)).toContain("+THANKS");
    expect(await patchOf(captured)).not.toContain("farewell");
    await person("request-changes", captured, "-m", "Quieter, please");
    expect(await sentBack).toContain("Quieter, please");
    await step(client.shell("sed -i s/THANKS/thanks/ thanks.txt"));
    const hasEnded = () => allFolders().some((folder) => toolCalls(folder).at(-1)?.endedIn);
    await expect.poll(hasEnded, { timeout: 30_000 }).toBe(true);
    repo.write({ "mine.txt": "the person's\n" });
    run.reply({ text: "Done again." });
    const last = await waiting();
    expect(last.id).toBe(captured);
    expect(await patchOf(captured)).toContain("+thanks");
    expect(await patchOf(captured)).not.toContain("mine.txt");
    await person("accept", last.revisionId, "-m", "Next time add a test");
    expect(await run.exited).toBe(0);
    expect((await person("show", captured)).revisions).toHaveLength(2);

    const later = here.start(client.again("Anything else?"), client.env);
    later.stdin.end();
    expect(await later.hear()).toMatch(/: accepted\..{0,80}Next time add a test/);
  });

  test.for(Object.keys(drivers))("%s works for a teammate without Countersign", async (name) => {
    const client = drivers[name];
    const here = machine();
    await here.countersign("setup", ...Object.keys(drivers), "--yes");
    await client.trust(here);
    rmSync(here.command);
    const run = here.start(client.words("Add up"), client.env);
    run.stdin.end();
    await run.hear();
    expect(await run.step(client.shell("expr 123400 + 56"))).toContain("123456");
  });
});
