import { expect, test } from "vitest";
import {
  describeInBrowser,
  expectValidInBothThemes,
  expectValidPage,
  openPage,
} from "../support/browser.js";
import { EDITED, PLAN } from "../support/documents.js";
import {
  AFTER,
  BEFORE,
  button,
  eventually,
  field,
  file,
  line,
  reviewing,
  startComment,
  steps,
  visit,
} from "./scene.js";

const commentAt = (page, path, text) => startComment(file(page, path), text);

describeInBrowser("rounds of review", () => {
  test("pending comments go as one review, and the next round shows only what is new", async () => {
    const { page, repo, person, revise, recorded } = await reviewing({
      after: { ...AFTER, "limits.ts": "export const cap = 30;\n", "tries.ts": "one\ntwo\n" },
    });
    await commentAt(page, "src/retry.ts", "backOff(30)");
    await button(page, "Suggest a change").click();
    expect(await field(page, "Suggested text").inputValue()).toBe(
      "export const step30 = backOff(30);",
    );
    await field(page, "Suggested text").fill("export const step30 = backOff(CAP);");
    await field(page, "Comment on line 30").fill("Name every limit.");
    await button(page, "Add to review").click();
    for (const [path, text, number, message] of [
      ["notes.md", "Retries are capped.", 3, "At what?"],
      ["tries.ts", "two", 2, "Why two?"],
    ]) {
      await commentAt(page, path, text);
      await field(page, `Comment on line ${number}`).fill(message);
      await page.keyboard.press("Control+Enter");
    }

    await page.reload();
    await button(file(page, "notes.md"), "Edit").click();
    await field(page, "Comment on line 3").fill("Capped at what?");
    await button(page, "Save").click();
    await page.getByRole("figure").getByText("backOff(CAP)").waitFor();
    await button(page, "Request changes").click();
    await page.getByText("Goes with 3 pending comments").waitFor();
    await expectValidInBothThemes(page);
    expect((await recorded()).comments).toEqual([]);
    await button(page, "Send back revision 1").click();
    await page.getByText("pending comment").first().waitFor({ state: "detached" });
    expect(await recorded()).toMatchObject({
      status: "needs_changes",
      comments: [
        { body: "Name every limit.", suggestion: "export const step30 = backOff(CAP);" },
        { body: "Why two?", suggestion: null },
        { body: "Capped at what?" },
      ],
    });

    await button(file(page, "src/retry.ts"), "Propose as a standing rule").click();
    await page.getByRole("link", { name: "Proposed as a standing rule" }).waitFor();
    const [rule] = (await person("inbox")).items;
    expect((await person("proposal", { id: rule.id })).revisions).toMatchObject([
      {
        title: "Name every limit.",
        description: "About src/retry.ts.",
        evidence: [(await recorded()).comments[0].id],
      },
    ]);

    // The base gains a line at the top of a file that is otherwise left alone.
    await file(page, "src/retry.ts").getByRole("checkbox").check();
    repo.write({ "src/retry.ts": `// upstream\n${BEFORE["src/retry.ts"]}` });
    repo.git("commit", "--message", "Upstream", "src/retry.ts");
    repo.write({ "src/retry.ts": `// upstream\n${AFTER["src/retry.ts"]}` });
    await revise(
      { "notes.md": "# Notes\n\nRetries stop at thirty.\n", "tries.ts": "zero\none\ntwo\n" },
      { base: "HEAD", revises: (await recorded()).id },
    );
    await page.getByRole("link", { name: "Read revision 2" }).click();
    await page.getByText("0 of 2 viewed").waitFor();
    await file(page, "tries.ts").getByText("line 3, from revision 1").waitFor();
    const outdated = page.getByRole("complementary").locator("article", { hasText: "Outdated" });
    await outdated.getByText("Retries are capped.").waitFor();
    await expectValidInBothThemes(page);

    // A line of the earlier round has no number in this revision.
    await commentAt(page, "notes.md", "Retries are capped.");
    expect(await field(page, "Comment on notes.md").inputValue()).toContain("Retries are capped.");
    await button(page, "Add to review").click();
    await button(page, "Send 1 pending comment").click();
    await page.getByText("pending comment").waitFor({ state: "detached" });
    expect((await recorded()).comments.at(-1)).toMatchObject({ path: "notes.md", lines: null });

    await page.getByRole("link", { name: "retry.ts:31" }).click();
    await page.getByText("1 of 4 viewed").waitFor();
    await file(page, "src/retry.ts").getByText("line 31, from revision 1").waitFor();
    await button(page, "Since my review").click();
    await page.getByText("0 of 2 viewed").waitFor();
  });

  test("files that were never on screen are named before accepting, and come again in the next round", async () => {
    const { page, server, person, proposalId, revisionId, revise } = await reviewing({
      after: { "a.ts": "one\n", "b.ts": steps(200), "c.ts": "three\n", "d.ts": "four\n" },
    });
    const unread = async () => (await person("code.unread", { revision: revisionId })).paths;
    await eventually(unread).toEqual(["b.ts", "c.ts", "d.ts"]);
    await button(page, "Accept").click();
    const named = (within) => within.getByRole("list", { name: "Unread files" }).locator("li");
    await eventually(() => named(page).allTextContents()).toEqual(["b.ts", "c.ts", "d.ts"]);
    await expectValidInBothThemes(page);
    await page.getByRole("radio", { name: "Request changes" }).check();
    await button(page, "Send back revision 1").click();
    await eventually(() => person("proposal", { id: proposalId })).toMatchObject({
      status: "needs_changes",
    });
    await revise({ "a.ts": "one\ntwo\n" });

    // Another browser has nothing of the first one's storage.
    const other = await openPage(`${server.origin}/proposals/${proposalId}?token=${server.token}`);
    await other.getByText("0 of 4 viewed").waitFor();
    await file(other, "a.ts").getByText("+1", { exact: true }).waitFor();
    await line(other, "two").waitFor();
    await file(other, "b.ts").getByRole("checkbox").check();
    await line(other, "four").waitFor();
    await eventually(() => person("code.unread", { revision: proposalId })).toMatchObject({
      paths: [],
    });
  });

  test("no page hides a character, and the Rendered view hides no change", async () => {
    const tags = "\u{e0068}\u{e0069}";
    const spelled = "\\u{e0068}\\u{e0069}";
    const { page, agent, person, proposalId } = await reviewing({
      after: { [`a${tags}.ts`]: `run("❤️‍🔥${tags}");\n` },
    });
    await line(page, `run("❤️‍🔥${spelled}");`).waitFor();
    await agent("comment", { proposal: proposalId, message: "Fine&#xE0068;&#xE0069;" });
    await page.getByText(`Fine${spelled}`).waitFor();
    expect(await page.locator("body").textContent()).not.toContain(tags);

    const passages = (word) => [
      `A **${word}** word.`,
      `[^1]: A ${word} footnote`,
      `[ref]: https://example.com/${word}`,
      `<!-- ${word} -->`,
      `A [link](https://example.com/${word}) in a line.`,
      `A [link](https://example.com "${word}") with a title.`,
      `An ![image](${word}.png) in a line.`,
      `\`\`\`${word}\ncode\n\`\`\``,
      `| a |\n| - |\n| b | ${word} |`,
    ];
    const text = (parts) =>
      `${parts.map((part, n) => `${part}\n\nPart ${n}${tags}`).join("\n\n")}\n`;
    const made = await person("doc.new", { title: "Plan", body: text(passages("former")) });
    const body = `${text(passages("latter")).replace("\nPart 8", "\n\nPart 8")}\n[new]: /added\n\n## New\n\n- *Plain* words\n`;
    const change = { document: made.documentId, base: made.versionId, body };
    await visit(page, `/proposals/${(await agent("doc.propose", change)).proposalId}`);
    await button(page, "Rendered").click();
    for (const [tag, word] of [
      ["del", "former"],
      ["ins", "latter"],
    ]) {
      await eventually(() => page.locator(`.prose-diff ${tag}`, { hasText: word }).count()).toBe(9);
    }
    const source = (await page.locator(".as-source").allTextContents()).join("");
    expect(source).toContain("[new]: /added");
    expect(source).not.toMatch(/word|New/);
    await page.getByText(`Part 0${spelled}`).waitFor();
    await expectValidInBothThemes(page);

    await visit(page, `/documents/${made.documentId}`);
    await page.locator("[data-spelled]").first().waitFor();
    expect(await field(page, "Body").textContent()).toContain(tags);
  });

  test("the facts and rejections that bear on a change are beside it, and a fact can be always told", async () => {
    const { page, agent, person, revisionId } = await reviewing();
    const decide = (revision, value, message) => person("decide", { revision, value, message });
    const rule = await agent("remember", { text: "Each `wait` has a limit", paths: ["src"] });
    await decide(rule.revisionId, "accepted");
    const idea = await agent("remember", { text: "Retry the steps forever" });
    await decide(idea.revisionId, "rejected", "Give up after five.");
    const again = await agent("remember", { text: "A step is retried forever", paths: ["src"] });

    await visit(page, `/proposals/${again.proposalId}`);
    await page.getByText("Something like this was rejected before: Give up after five.").waitFor();
    const beside = page.getByRole("complementary", { name: "Discussion" });
    await beside.getByRole("link", { name: /Rejected Retry the steps forever/ }).waitFor();
    await expectValidPage(page);

    await visit(page, `/proposals/${(await person("show", { id: revisionId })).id}`);
    await page.getByText("retry.ts").first().waitFor();
    await beside.getByRole("link", { name: "Fact Each wait has a limit" }).click();
    await button(page, "Always tell it").click();
    await page.getByText("Every agent is told this first.").waitFor();
    expect((await person("fact.list")).facts).toMatchObject([{ id: rule.factId, always: true }]);
  });

  test("a change that comes back says why it was rejected, and a document has rounds too", async () => {
    const { page, agent, person, revisionId } = await reviewing();
    await person("decide", {
      revision: revisionId,
      value: "rejected",
      message: "The queue retries.",
    });
    await agent("propose", { new: true, title: "Once more" });
    await page.getByRole("link", { name: "Next in the inbox" }).click();
    await page.getByText("This change was rejected before: The queue retries.").waitFor();
    await expectValidPage(page);

    const made = await person("doc.new", { title: "Plan", body: PLAN });
    const against = { document: made.documentId, base: made.versionId };
    const first = await agent("doc.propose", { ...against, body: EDITED });
    await person("comment", { proposal: first.revisionId, message: "Which Monday?", line: 3 });
    const body = `${EDITED}\nBudget follows.\n`;
    await agent("doc.propose", { ...against, body, revises: first.proposalId });
    await visit(page, `/proposals/${first.proposalId}`);
    await eventually(() => page.locator(".small-diff :is(ins, del)").allTextContents()).toEqual([
      "",
      "Budget follows.",
    ]);
    await page.getByText("line 3, from revision 1").waitFor();
    await expectValidInBothThemes(page);
  });
});
