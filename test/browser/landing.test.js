import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeInBrowser, expectValidInBothThemes, openPage } from "../support/browser.js";
import { AGENT, as, PERSON, run, serve } from "../support/cli.js";
import { scratchFolder } from "../support/folders.js";
import { numbered, openBranch } from "../support/rounds.js";
import { openTestStore } from "../support/store.js";

describeInBrowser("from accepted to landed", () => {
  test("the pages name overlaps, move through a stack, and land what is accepted", async () => {
    const { repo, cwd, decide, as: actor } = await openBranch();
    for (const [subject, contents] of [
      ["Cap the retries", { "a.txt": numbered({ 3: "cap" }) }],
      ["Log each retry", { "b.txt": "log\n" }],
    ]) {
      repo.write(contents);
      repo.commit(subject);
    }
    const { proposals } = await as(cwd, AGENT)("propose", "--stack");
    repo.git("switch", "main");
    repo.write({ "a.txt": numbered({ 3: "forever" }) });
    const rival = await actor("agent:rival")("propose", { title: "Retry forever" });
    repo.git("restore", ".");
    const page = await openPage((await serve(cwd)).url);
    const link = (name) => page.getByRole("link", { name });
    const heading = (name) => page.getByRole("heading", { name, level: 1 }).waitFor();

    await link(/Retry forever.*Same lines as 1 other/).waitFor();
    await link(/Log each retry/).click();
    await page.getByText("It rests on “Cap the retries”.").waitFor();
    await link(/^Down$/).click();
    await heading("Cap the retries");
    await page.getByText("It changes the same lines as Retry forever in a.txt.").waitFor();
    await expectValidInBothThemes(page);
    await page.keyboard.press("]");
    await heading("Log each retry");

    await decide(proposals[1], "accepted");
    await page.getByRole("button", { name: "Land on main" }).click();
    await page.getByText("“Log each retry” did not land.").waitFor();
    for (const each of [proposals[0], rival]) await decide(each, "accepted");
    expect((await run(cwd, ["inbox"])).stdout).toMatch(/have not landed[^]*land --all/);

    await link(/^Inbox/).click();
    await page.getByText("To land (3)", { exact: true }).click();
    await page.getByText("3 accepted changes to land").waitFor();
    await expectValidInBothThemes(page);
    await page.getByLabel("Select Cap the retries").check();
    await page.getByText("1 selected change to land.").waitFor();
    await page.getByRole("button", { name: "Land on main" }).dblclick();
    await page.getByText("Made 1 commit on main.").waitFor();
    await page.getByText("2 accepted changes to land").waitFor();
    expect(repo.git("log", "--format=%s")).toBe("Cap the retries\nStart");
    await page.getByRole("button", { name: "Land on main" }).click();
    await page.getByText("“Retry forever” went back to its author.").waitFor();
    await page.getByText("Nothing is left to land").waitFor();
    expect(repo.git("log", "--format=%s")).toBe("Log each retry\nCap the retries\nStart");

    await decide(rival, "accepted");
    const landed = await as(cwd, PERSON)("land", "--all", "--", "git", "status");
    expect(landed).toMatchObject({ exit: 1, results: [{ error: { code: "STALE_BASE" } }] });
    await page.goto(new URL(`/proposals/${proposals[1].proposalId}`, page.url()).href);
    await page
      .getByText(`Landed on main as ${repo.git("rev-parse", "--short=7", "HEAD")}`)
      .waitFor();
  });

  test("an objection shows on the accepted change, and is settled there", async () => {
    const { repo, cwd, decide, as: actor } = await openBranch();
    const [clone, remote] = [scratchFolder(), scratchFolder()];
    repo.git("clone", ".", clone);
    const other = await openTestStore(clone);
    const edit = numbered({ 3: "cap" });
    writeFileSync(join(clone, "a.txt"), edit);
    const revision = (await other.agent("propose", { title: "Cap it" })).revisionId;
    await other.person("decide", { revision, value: "rejected", message: "Three is too few" });
    repo.write({ "a.txt": edit });
    const proposed = await actor(AGENT)("propose", { title: "Cap the retries" });
    await decide(proposed, "accepted");
    for (const side of [other.person, actor(PERSON)]) await side("sync", { remote });

    const { origin, token } = await serve(cwd);
    const page = await openPage(`${origin}/proposals/${proposed.proposalId}?token=${token}`);
    const objection = page.getByText("Accepted, but also rejected: Three is too few");
    const land = page.getByRole("button", { name: /^Land on/ });
    await objection.waitFor();
    expect(await land.count()).toBe(0);
    expect(await page.getByText("rejected before").count()).toBe(0);
    expect(await page.getByRole("link", { name: "Read why" }).getAttribute("href")).toContain(
      revision,
    );
    await expectValidInBothThemes(page);

    await page.getByRole("button", { name: "Decide again" }).click();
    await page.getByRole("button", { name: "Accept revision 1" }).click();
    await objection.waitFor({ state: "detached" });
    await land.click();
    await page.getByText("Made 1 commit").waitFor();
  });
});
