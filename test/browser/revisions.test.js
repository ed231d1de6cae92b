import { expect, test } from "vitest";
import { sealEvent } from "../../src/store/ledger/event.ts";
import { describeInBrowser, expectValidPage } from "../support/browser.js";
import { button, eventually, field, file, line, reviewing, startComment } from "./scene.js";

describeInBrowser("revisions and decisions", () => {
  test("a new revision is announced, never swapped in, and takes no draft or comment away", async () => {
    const { page, agent, proposalId, revisionId, revise, recorded } = await reviewing();
    await agent("comment", {
      proposal: proposalId,
      message: "Why capped?",
      path: "notes.md",
      line: 3,
    });
    await file(page, "notes.md").getByText("Why capped?").waitFor();

    await startComment(page, "Retries are capped.");
    await field(page, "Comment on line 3").fill("Half a thought");
    await button(page, "Request changes").click();
    await field(page, "Reason").fill("Nearly there");
    for (const box of await page.getByRole("checkbox", { name: "Viewed" }).all()) await box.check();

    await revise({ "notes.md": "# Notes\n\nRetries stop at thirty.\n" });
    await page.getByText("revision 2 has taken its place").waitFor();
    await page.reload();
    await button(file(page, "notes.md"), "notes.md").click();
    await line(page, "Retries are capped.").waitFor();
    expect(await field(page, "Comment on line 3").inputValue()).toBe("Half a thought");
    await eventually(() => button(page, "Send back revision 1").isDisabled()).toBe(true);

    await page.getByRole("link", { name: "Read revision 2" }).click();
    await line(page, "Retries stop at thirty.").waitFor();
    const viewed = (path) => file(page, path).getByRole("checkbox").isChecked();
    expect([await viewed("src/retry.ts"), await viewed("notes.md")]).toEqual([true, false]);
    const discussion = page.getByRole("complementary");
    await discussion
      .locator("article", { hasText: "Why capped?" })
      .getByText("Retries are capped.")
      .waitFor();

    await field(discussion, "Comment on line 3").press("Control+Enter");
    await discussion.locator("article", { hasText: "Half a thought" }).waitFor();
    await button(page, "Send back revision 2").click();
    await eventually(recorded).toMatchObject({
      status: "needs_changes",
      comments: [{}, { body: "Half a thought", revisionId }],
      decisions: [{ body: "Nearly there" }],
    });
  });

  test("a decision that loses a race is refused, and competing ones stay ambiguous until one names them", async () => {
    const { page, workspace, as, agent, proposalId, revise, recorded } = await reviewing();
    let revisionId;
    await page.route(
      "**/api/decide",
      async (route) => {
        ({ revisionId } = await revise({ "notes.md": "Slipped in.\n" }));
        await route.continue();
      },
      { times: 1 },
    );
    await button(page, "Accept").click();
    await button(page, "Accept revision 1").click();
    await page.getByRole("region", { name: "Decision" }).getByText("has been superseded").waitFor();
    expect(await recorded()).toMatchObject({ status: "open", decisions: [] });
    await button(page, "Cancel").click();

    // As if another clone had revised the first revision too.
    const rival = sealEvent({ ...(await workspace.ledger.findById(revisionId)), key: "elsewhere" });
    await workspace.ledger.append({ events: [{ event: rival, tags: [proposalId] }], contents: [] });
    await as("person:lead@example.com")("decide", { revision: revisionId, value: "rejected" });

    await page.getByText("2 heads compete").waitFor();
    await page.getByRole("link", { name: /^Revision 2/ }).click();
    await page.getByText("This revision competes with revision 3").waitFor();
    await button(page, "Accept").click();
    await page.getByText("will stand as ambiguous").waitFor();
    await expectValidPage(page);
    await button(page, "Accept revision 2").click();
    await page.getByText("Decisions disagree").waitFor();

    await button(page, "Request changes").click();
    await page.getByRole("radio", { name: "Request clarification" }).check();
    const boxes = await page.getByRole("checkbox", { name: "Replace" }).all();
    expect(boxes).toHaveLength(3);
    await eventually(() => boxes[1].isChecked()).toBe(true);
    for (const box of boxes) await box.check();
    await button(page, "Send back revision 2").click();
    await button(page, "Overturn").click();
    await eventually(recorded).toMatchObject({
      status: "needs_clarification",
      heads: [revisionId],
    });
    await button(page, "Accept").click();
    await page.getByRole("checkbox", { name: "Replace", checked: true }).waitFor();
    await button(page, "Cancel").click();

    const another = await agent("propose", { new: true, paths: ["src"] });
    await page.getByRole("link", { name: "Next in the inbox" }).click();
    await page.waitForURL((url) => url.searchParams.get("revision") === another.revisionId);
  });
});
