import { expect, test } from "vitest";
import { describeInBrowser, expectValidInBothThemes, openPage } from "../support/browser.js";
import { serve } from "../support/cli.js";
import { storeWithDocument } from "../support/documents.js";
import { openReview } from "../support/review.js";
import { button, eventually, field, file, line, reviewing, startComment } from "./scene.js";

const listed = (page) => page.getByRole("list", { name: /^Pending comments/ }).locator(".clamp");
const bodies = ({ comments }) => comments.map(({ body }) => body);

/** Both clicks at one point of a button, whatever is there by the second. */
async function doubleClick(page, name) {
  const { x, y, width, height } = await button(page, name).boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await field(page, "Reason").waitFor();
  }
}

describeInBrowser("forms", () => {
  test("a decision lists and sends every comment as it is typed, and only on purpose", async () => {
    const { page, agent, proposalId, revisionId, revise, recorded } = await reviewing();
    const asked = await agent("comment", { proposal: proposalId, message: "Is thirty right?" });
    await agent("ask", { proposal: proposalId, message: "Nice?", advisory: true });
    const retry = file(page, "src/retry.ts");
    await startComment(retry, "backOff(30)");
    await button(page, "Suggest a change").click();
    await field(page, "Suggested text").fill("backOff(CAP);");
    await button(page, "Suggest a change").click();
    await page.getByText("Your suggestion is off").waitFor();
    await button(page, "Suggest a change").click();
    expect(await field(page, "Suggested text").inputValue()).toBe("backOff(CAP);");
    await field(page, "Comment on line 30").fill("Old words");
    await button(page, "Add to review").click();
    await line(retry, "wait(29)").hover();
    await startComment(retry, "wait(28)");
    await field(page, "Comment on line 28").fill("Never added");
    await button(retry, "Edit").click();
    await field(page, "Comment on line 30").fill("New words");

    const second = await revise({ "notes.md": "Revised.\n" });
    await page.getByRole("link", { name: "Read revision 2" }).click();
    await line(page, "Revised.").waitFor();
    await field(page, "Comment on this revision").fill("On the whole");
    await button(page, "Reply").click();
    await field(page, "Reply").fill("It is");
    await button(page, "Answer").click();
    await field(page, "Answer").fill("Half an answer");

    for (const name of ["Accept", "Request changes"]) {
      await doubleClick(page, name);
      await page.keyboard.press("Escape");
    }
    await button(page, "Accept").click();
    const typed = ["New words", "Never added", "On the whole", "It is"];
    await eventually(() => listed(page).allTextContents()).toEqual(typed);
    await page.getByText("This does not send what you typed: an answer.").waitFor();
    await expectValidInBothThemes(page);
    expect(await recorded()).toMatchObject({ decisions: [], comments: [{}] });
    await button(page, "Accept revision 2").click();
    await field(page, "Reason").waitFor({ state: "detached" });
    expect((await recorded()).comments.slice(1)).toMatchObject([
      { body: "New words", revisionId, suggestion: "backOff(CAP);" },
      { body: "Never added", revisionId, lines: { start: 28 } },
      { body: "On the whole", revisionId: second.revisionId },
      { body: "It is", replyTo: asked.commentId },
    ]);
    expect(await field(page, "Comment on this revision").inputValue()).toBe("");

    await button(page, "Reject").click();
    await page.getByRole("checkbox", { name: "Replace", checked: true }).waitFor();
    await button(page, "Reject revision 2").click();
    await button(page, "Go back").click();
    await field(page, "Reason").press("Control+Enter");
    await page.getByRole("dialog", { name: "Overturn an acceptance?" }).waitFor();
    await expectValidInBothThemes(page);
    expect((await recorded()).status).toBe("accepted");
    await button(page, "Overturn").click();
    await eventually(recorded).toMatchObject({ status: "rejected", comments: { length: 5 } });
  });

  test("the inbox keeps its place, and decides only what it shows", async () => {
    const { repo, person, as, agent, revise } = await openReview();
    const made = [];
    for (let n = 0; n < 30; n++)
      made.push(await revise(`${n}\n`, { title: `No. ${n}.`, new: true }));
    const read = (n) => person("proposal", { id: made[n].proposalId });
    const page = await openPage((await serve(repo.root)).url);
    const row = (n) => page.getByRole("listitem").filter({ hasText: `No. ${n}.` });
    const scrolled = () => page.locator(".page").evaluate(({ scrollTop }) => scrollTop);
    const cursor = () => page.locator(".row:focus strong").textContent();

    for (const n of [20, 21, 22, 23]) await row(n).getByRole("checkbox").check();
    const before = await scrolled();
    expect(before).toBeGreaterThan(0);
    await row(22).getByRole("link").click();
    await field(page, "Comment on this revision").fill("From the review page");
    await page.goBack();
    await page.getByText("4 selected").waitFor();
    expect([await scrolled(), await cursor()]).toEqual([before, "No. 22."]);

    await as("person:lead@example.com")("decide", {
      revision: made[20].revisionId,
      value: "rejected",
    });
    const { questionId } = await agent("ask", { proposal: made[21].proposalId, message: "Sure?" });
    await page.getByText("3 selected").waitFor();
    await row(21).getByText("1 blocking question").waitFor();
    await doubleClick(page, "Accept");
    await eventually(() => listed(page).allTextContents()).toEqual(["From the review page"]);
    await expectValidInBothThemes(page);
    expect((await read(22)).status).toBe("open");
    const deciding = await scrolled();
    await button(page, "Accept 3 proposals").click();
    await row(21).getByRole("alert").waitFor();
    await page.getByText("1 selected").waitFor();
    expect([await scrolled(), await cursor()]).toEqual([deciding, "No. 24."]);
    expect([(await read(20)).status, bodies(await read(22))]).toEqual([
      "rejected",
      ["From the review page"],
    ]);

    await eventually(() => button(page, "Accept").isDisabled()).toBe(true);
    await person("answer", { question: questionId, message: "Yes" });
    await row(21).getByRole("alert").waitFor({ state: "detached" });
    expect(await button(page, "Accept").isEnabled()).toBe(true);

    await button(page, "Clear").click();
    await button(page, "All proposals").click();
    for (const n of [20, 22]) await row(n).getByRole("checkbox").check();
    await button(page, "Request changes").click();
    await button(page, "Send back 2 proposals").click();
    await page.getByRole("dialog").getByText("You accepted “No. 22.”").waitFor();
    await button(page, "Overturn").click();
    await row(20).getByRole("alert").getByText("has decided otherwise").waitFor();
    expect([(await read(20)).status, (await read(22)).status]).toEqual([
      "rejected",
      "needs_changes",
    ]);
  });

  test("on a shared server, drafts are each person's own, and a refused button says why", async () => {
    const { cwd, person, propose, save } = await storeWithDocument();
    const { proposalId } = await propose();
    const issue = async (name, role) =>
      (await person("token.create", { actor: `person:${name}@example.com`, role })).token;
    const [ana, ben] = [await issue("ana", "reviewer"), await issue("ben", "reader")];
    const { origin } = await serve(cwd, {}, ["serve", "--port", "0"]);
    const as = (token) => `${origin}/proposals/${proposalId}?token=${token}`;
    const page = await openPage(as(ana));
    const bar = page.getByRole("region", { name: "Decision" });
    const comment = field(page, "Comment on this revision");
    await comment.fill("Ana's own");

    await page.goto(as(ben));
    await bar.getByText("this token has the reader role").waitFor();
    expect(await comment.inputValue()).toBe("");
    await comment.fill("Ben's own");
    for (const name of ["Comment", "Accept", "Reject"])
      expect(await button(page, name).isDisabled()).toBe(true);
    await expectValidInBothThemes(page);

    await page.goto(as(ana));
    expect(await comment.inputValue()).toBe("Ana's own");
    await save("Rewritten.\n");
    await bar.getByText("has moved on").waitFor();
    expect(await button(page, "Accept").isDisabled()).toBe(true);
    expect(await button(page, "Reject").isEnabled()).toBe(true);
  });
});
