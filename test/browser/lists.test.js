import { expect, test } from "vitest";
import { describeInBrowser, expectValidPage, looks, openPage } from "../support/browser.js";
import { serve } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { openTestStore } from "../support/store.js";
import { AFTER, BEFORE, button, eventually, field, file, isOnScreen, reviewing } from "./scene.js";

describeInBrowser("the inbox, the stream and search", () => {
  test("a visitor is told how to sign in, and the owner's inbox fills and empties live", async () => {
    const repo = repository(BEFORE);
    const [{ agent }, server] = await Promise.all([openTestStore(repo.root), serve(repo.root)]);
    const page = await openPage(server.origin, looks[3]);
    await page.getByText("countersign open").waitFor();
    await expectValidPage(page);

    await page.goto(server.url);
    await page.getByText("Nothing waits for you").waitFor();
    repo.write(AFTER);
    await agent("propose", { title: "Cap the retries" });
    await page.getByRole("link", { name: "Cap the retries" }).waitFor();
    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await button(page, "Discussion").click();
    await button(page, "Withdraw").click();
    await button(page, "Withdraw proposal").click();
    await page.getByText("Withdrawn").first().waitFor();

    await page.keyboard.type("gi");
    await page.getByText("Nothing waits for you").waitFor();
    await button(page, "All proposals").click();
    await page.getByRole("link", { name: "Withdrawn" }).waitFor();
  });

  test("long lists come in parts, the stream filters, and a search result opens at its comment", async () => {
    const { page, agent, person, revisionId, proposalId: proposal } = await reviewing();
    await agent("comment", { proposal, message: "A needle (12e45)", path: "notes.md", line: 3 });
    const comments = Array.from({ length: 55 }, (_, n) => ({ message: `Hay ${n}` }));
    await person("submit", { revision: revisionId, comments });
    const threads = () => page.getByRole("complementary").getByRole("article").count();
    await eventually(threads).toBe(30);
    await button(page, "Show 26 earlier").click();
    await eventually(threads).toBe(55);

    await page.getByRole("link", { name: "Stream" }).click();
    const rows = () => page.getByRole("list", { name: "Events" }).getByRole("link").count();

    await eventually(rows).toBe(50);
    await button(page, "Show more").click();
    const { events: reads } = await person("log", { type: "files.read" });
    await eventually(rows).toBe((await person("status")).eventCount - reads.length);
    await field(page, "Type").fill("files.read");
    await button(page, "Filter").click();
    await page
      .getByText(/^Read \d files?$/)
      .first()
      .waitFor();
    await field(page, "Type").fill("revision");
    await button(page, "Filter").click();
    await eventually(rows).toBe(1);
    await page.getByRole("link", { name: "Cap the retries" }).click();
    await page.getByRole("link", { name: "Open the proposal" }).waitFor();

    await page.keyboard.type("/12e45\n");
    await page.getByRole("link", { name: "A needle" }).click();
    await eventually(() => isOnScreen(file(page, "notes.md").getByText("A needle"))).toBe(true);
    expect(page.url()).toContain("revision=");
  });
});
