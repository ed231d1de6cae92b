import { expect, test } from "vitest";
import { describeInBrowser, expectValidPage } from "../support/browser.js";
import { button, eventually, field, file, line, reviewing, startComment } from "./scene.js";

describeInBrowser("text as people and models really write it", () => {
  test("any name, line ending, encoding or Markdown shows, and a comment lands on the line that was meant", async () => {
    const name = "größe <b data-stored-html> #1?.txt";
    const {
      page,
      agent,
      proposalId: proposal,
      recorded,
    } = await reviewing({
      before: { "crlf.txt": "\uFEFFone\r\ntwo\r\n", "patch.diff": "-- a\n@@ -1 +1 @@\n" },
      after: {
        "crlf.txt": "\uFEFFone\r\nstray\rreturn\r\nthree\r\n",
        "latin1.txt": Buffer.from("café au lait\n", "latin1"),
        "patch.diff": "++ b\n@@ -1 +1 @@\ndiff --git a/x b/x\n",
        [process.platform === "win32" ? "größe.txt" : name]:
          "<script data-stored-html>alert(1)</script>\n",
      },
    });
    await line(file(page, "latin1.txt"), "caf\\xe9 au lait").waitFor();
    await line(page, "alert(1)").waitFor();
    await eventually(() =>
      file(page, "patch.diff").locator("[data-line]").allTextContents(),
    ).toEqual(["-- a", "++ b", "@@ -1 +1 @@", "diff --git a/x b/x"]);

    await startComment(page, "three");
    await field(page, "Comment on line 3").fill("Here");
    await page.keyboard.press("Control+Enter");
    await eventually(recorded).toMatchObject({ comments: [{ quote: "three" }] });
    await expectValidPage(page);

    // Markdown that is too deep or too long to format shows as it was typed.

    await agent("comment", { proposal, message: `${">".repeat(5000)} deep` });
    await agent("comment", { proposal, message: `**long** ${"word ".repeat(11_000)}` });
    await page.locator("pre", { hasText: ">>> deep" }).waitFor();
    await page.locator("pre", { hasText: "**long**" }).waitFor();
    await button(page, "Format this long text").click();
    expect(await page.locator("article strong").textContent()).toBe("long");
  });
});
