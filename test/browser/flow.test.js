import { expect, test } from "vitest";
import {
  describeInBrowser,
  expectValidPage,
  hostileMarkdown,
  looks,
  openPage,
} from "../support/browser.js";
import { AGENT, as, serve } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { openTestStore } from "../support/store.js";
import { AFTER, BEFORE, button, eventually, field, file, line } from "./scene.js";

describeInBrowser("a review, from propose to wait", () => {
  // Overflow depends on the width and contrast on the theme, so two looks cover all four.
  test.for([looks[0], looks[3]])("at $width px", async (look) => {
    const repo = repository(BEFORE);
    repo.write(AFTER);
    const agent = as(repo.root, AGENT);
    const hostile = await hostileMarkdown();
    const title = "Cap the <img data-stored-html> retries";
    const { proposalId } = await agent("propose", "-m", title, "--description", hostile);
    const store = await openTestStore(repo.root);
    const [server] = await Promise.all([
      serve(repo.root),
      store.agent("ask", { proposal: proposalId, message: "Is thirty enough?" }),
      agent("check", proposalId, "--name", "unit", "--", process.execPath, "-p", "6 * 7"),
      store.agent("comment", { proposal: proposalId, message: hostile, path: "notes.md", line: 3 }),
    ]);
    const waiting = agent("wait", proposalId, "--until-decided", "--timeout", "80");

    const page = await openPage(server.url, look);
    await page.getByText("1 blocking question").waitFor();
    await expectValidPage(page);
    await page.getByRole("link", { name: title }).click();

    const retry = file(page, "src/retry.ts");
    await retry.locator("[data-diff-span]", { hasText: "backOff" }).waitFor();
    await retry.locator("[style*=token-keyword]").first().waitFor();
    await retry.locator('[data-column-number="29"]').click({ position: { x: 8, y: 8 } });
    await retry
      .locator('[data-column-number="31"]')
      .click({ position: { x: 8, y: 8 }, modifiers: ["Shift"] });
    await button(retry, "Comment here").click();
    await field(page, "Comment on lines 29–31").fill("Name the **cap**.");
    await field(retry, "Track").fill("style");
    await line(file(page, "notes.md"), "Retries are capped.").waitFor();
    await expectValidPage(page);
    await button(retry, "Comment").click();
    await retry.locator("article strong", { hasText: "cap" }).waitFor();

    await eventually(() => button(page, "Accept").isDisabled()).toBe(true);
    await button(page, "Request changes").click();
    await page.getByRole("radio", { name: "Accept with follow-up" }).check();
    await field(page, "Reason").fill("Name it next time.");
    const bar = page.getByRole("region", { name: "Decision" });
    await bar.getByText("blocks acceptance").waitFor();
    expect(await button(page, "Accept revision 1").isDisabled()).toBe(true);

    await button(page, "Acceptance waits for 1 answer").click();
    await page.locator("summary", { hasText: "observed" }).click();
    await page.locator("pre", { hasText: "42" }).waitFor();
    await button(page, "Answer").click();
    await field(page, "Answer").fill("Yes.");
    await expectValidPage(page);
    await button(page, "Answer").click();
    await bar.getByText("blocks acceptance").waitFor({ state: "detached" });
    await button(page, "Accept revision 1").click();

    expect(await waiting).toMatchObject({
      exit: 0,
      status: "accepted_with_follow_up",
      decisions: [{ body: "Name it next time.", actor: "person:reviewer@example.com" }],
      questions: [{ answers: [{ body: "Yes." }] }],
      comments: [
        { path: "notes.md" },
        {
          body: "Name the **cap**.",
          path: "src/retry.ts",
          lines: { start: 29, end: 31 },
          track: "style",
        },
      ],
    });

    await page.getByRole("link", { name: "Stream" }).click();
    await page.getByRole("link", { name: "decision.made" }).waitFor();
    await expectValidPage(page);
    await page.getByRole("link", { name: "Stored text stays" }).click();
    await page.getByRole("list", { name: "Linked events" }).waitFor();
    await expectValidPage(page);
    await page.getByRole("searchbox", { name: "Search" }).fill("stays");
    await page.keyboard.press("Enter");
    await page.locator("mark").first().waitFor();
    await expectValidPage(page);
  });
});
