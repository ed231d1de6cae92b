import { expect, test } from "vitest";
import { describeInBrowser, expectValidInBothThemes, openPage } from "../support/browser.js";
import { serve } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { openTestStore } from "../support/store.js";
import { button, eventually, link } from "./scene.js";

const RULES = [
  "Payments retry three times",
  "A payment is retried three times",
  "Amounts are whole cents",
  "Dates are in UTC",
];

describeInBrowser("rules", () => {
  test("a file's rules and a repeated comment are accepted, then merged and retired", async () => {
    const repo = repository({ "AGENTS.md": `## Money\n\n- ${RULES.join("\n- ")}\n` });
    const [{ person, agent }, server] = await Promise.all([
      openTestStore(repo.root),
      serve(repo.root),
    ]);
    await person("fact.import", { paths: ["AGENTS.md"] });
    for (const path of ["a.js", "b.js", "c.js"]) {
      repo.write({ [path]: `console.log("${path}");\n` });
      const { proposalId } = await agent("propose", { title: path, new: true });
      const message = "Use the logger instead of `console.log`";
      await person("comment", { proposal: proposalId, message, path, line: 1 });
    }
    const page = await openPage(`${server.origin}/?token=${server.token}`);
    const tick = (name) => page.getByRole("checkbox", { name }).check();
    const texts = async () => (await person("fact.list")).facts.map(({ text }) => text).sort();

    await tick(/^Select all from .*AGENTS\.md/);
    await button(page, "Accept").click();
    await button(page, "Accept 4 proposals").click();
    await eventually(texts).toEqual(RULES.toSorted());
    await agent("context");

    await link(page, "Make it a rule?").click();
    await page.getByRole("figure").getByText('console.log("c.js");').waitFor();
    expect(await page.getByRole("link", { name: "Said in review" }).count()).toBe(3);

    await link(page, /^Facts$/).click();
    await page.getByText("Last told").first().waitFor();
    await page.getByText("Near-duplicates").click();
    await tick("Select 2 alike");
    await button(page, "Merge…").click();
    await page.getByRole("radio", { name: RULES[0] }).check();
    await expectValidInBothThemes(page);
    await button(page, "Merge 2 facts").click();
    await page.getByText("No two of these facts").waitFor();

    await link(page, /^Facts$/).click();
    for (const text of RULES.slice(2)) await tick(`Select ${text}`);
    await button(page, "Retire…").click();
    await expectValidInBothThemes(page);
    await button(page, "Retire 2 facts").click();
    await eventually(texts).toEqual([RULES[0]]);
  });
});
