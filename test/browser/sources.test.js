import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { describeInBrowser, expectValidInBothThemes, openPage } from "../support/browser.js";
import { serve } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { openTestStore } from "../support/store.js";
import { button } from "./scene.js";

describeInBrowser("sources", () => {
  test("each shows its health and timeline, and is pulled from the page", async () => {
    const [repo, moved] = [repository({ "a.txt": "a" }), repository({ "b.txt": "b" })];
    const [{ person }, server] = await Promise.all([openTestStore(repo.root), serve(repo.root)]);
    const page = await openPage(server.url);
    await page.getByRole("link", { name: "Sources" }).click();
    await page.getByText("No sources yet").waitFor();

    await person("source.add", { module: "git" });
    await person("source.add", { module: "git", name: "moved", place: moved.root });
    await person("source.pull", { name: "moved" });
    const row = (name) => page.getByRole("listitem", { name });
    await row("git").getByText("Never pulled").waitFor();
    await button(row("git"), "Pull now").click();
    await row("git").getByText("Pulled 1 new event.").waitFor();
    await row("git").getByRole("img", { name: "Freshness of git: fresh" }).waitFor();
    const { sources } = await person("source.list");
    expect(await row("git").getByTitle(sources[0].watermark).count()).toBe(1);

    renameSync(moved.root, `${moved.root}-elsewhere`);
    await button(row("moved"), "Pull now").click();
    await row("moved").getByRole("alert").waitFor();
    await row("moved").getByRole("img", { name: "fresh, then failed" }).waitFor();
    await expectValidInBothThemes(page);

    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await page.getByRole("list", { name: "Events" }).getByText("Start").first().waitFor();
  });
});
