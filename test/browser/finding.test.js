import { expect, test } from "vitest";
import { describeInBrowser, expectValidInBothThemes, openPage } from "../support/browser.js";
import { AGENT, as, PERSON, serve } from "../support/cli.js";
import { twoProposals } from "../support/finding.js";
import { button, eventually, field, link } from "./scene.js";

describeInBrowser("finding things", () => {
  test("the inbox and the stream filter by what their rows show, and a result opens its review", async () => {
    const { repo, cap, rename } = await twoProposals();
    const listed = await as(repo.root, PERSON)("inbox", "retries", "--branch", "fix/backoff");
    expect(listed.items).toMatchObject([{ id: cap }]);
    const page = await openPage((await serve(repo.root)).url);
    const rows = (name) => page.getByRole("list", { name }).getByRole("listitem").allInnerTexts();
    const expectRows = (name, ...texts) =>
      eventually(() => rows(name)).toEqual(texts.map((text) => expect.stringContaining(text)));

    await field(page, "Branch").fill("tidy");
    await button(page, "Filter").click();
    await page.getByText("Nothing matches").waitFor();
    await button(page, "All proposals").click();
    await expectRows("Proposals", "Rename the steps");
    await field(page, "Branch").fill("");
    await field(page, "Agent").fill(AGENT.replace("agent:", ""));
    await page.getByLabel("Status").selectOption("Open");
    await button(page, "Filter").click();
    await expectRows("Proposals", "Cap the Größe");
    await expectValidInBothThemes(page);

    await link(page, "Stream").click();
    await field(page, "Actor").fill(PERSON.replace("person:", "").toUpperCase());
    await field(page, "Type").fill("decision.made");
    await button(page, "Filter").click();
    await expectRows("Events", "Too wide");

    await page.getByRole("searchbox", { name: "Search" }).fill("rejected");
    await page.keyboard.press("Enter");
    await eventually(() => rows("Results")).toEqual([
      expect.stringMatching(/rejected “Rename the steps”: Too wide.*Rejected/s),
    ]);
    await expectValidInBothThemes(page);
    await link(page, "Too wide").click();
    await page.waitForURL(`**/proposals/${rename}*`);
  });
});
