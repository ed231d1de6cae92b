import { expect, test } from "vitest";
import { describeInBrowser, expectValidInBothThemes, openPage } from "../support/browser.js";
import { serve } from "../support/cli.js";
import { storeWithDocument } from "../support/documents.js";
import { notebook } from "../support/notebook.js";
import { button, eventually, field, file, line, reviewing, startComment, steps } from "./scene.js";

const BLOCK = "first(step);\nsecond(step);\nthird(step);\n";

describeInBrowser("reading less", () => {
  test("moves are marked, what is left out is said and stays unread, and any file takes a comment", async () => {
    const { page, repo, person, revise, recorded, proposalId } = await reviewing({
      before: {
        "a.ipynb": notebook("x = 1", "NOISE 1"),
        "a.ts": BLOCK + steps(4),
        "caller.ts": "import a;\ncall(a);\n",
        "z.ts": "zero();\n",
      },
      after: {
        "a.ipynb": notebook("x = 2", "NOISE 2"),
        "a.lock": "lock\n",
        "a.test.ts": BLOCK,
        "a.ts": steps(4).replace("wait(2)", "pause(2)"),
      },
    });
    await page.setViewportSize({ width: 1440, height: 1500 });
    const unread = async () => (await person("code.unread", { revision: proposalId })).paths;
    await file(page, "a.ts").getByText("Lines 1–3 moved to a.test.ts:1–3").waitFor();
    await eventually(() => file(page, "a.test.ts").locator("[data-moved]").count()).toBe(3);
    const order = await page
      .locator(".file")
      .evaluateAll((all) => all.map((each) => each.ariaLabel));
    expect(order).toEqual(["a.ipynb", "a.ts", "a.test.ts", "a.lock"]);

    await line(page, "x = 2").waitFor();
    await page.getByText("Also changed, and left out: outputs.").waitFor();
    expect(await line(page, "NOISE").count()).toBe(0);
    await eventually(unread).toEqual(["a.ipynb", "a.lock"]);

    await page.getByLabel("Find a file").fill("call");
    await button(page, "caller.ts").click();
    await page.getByLabel("Find a file").fill("");
    await startComment(file(page, "caller.ts"), "call(a)");
    const editor = file(page, "caller.ts").getByRole("link", { name: "Open in VS Code" });
    expect(await editor.getAttribute("href")).toBe(`vscode://file${repo.root}/caller.ts:2`);
    await field(page, "Comment on line 2").fill("This caller too");
    await page.keyboard.press("Control+Enter");
    await eventually(async () => (await recorded()).comments).toMatchObject([
      { path: "caller.ts", quote: "call(a);" },
    ]);
    await button(file(page, "a.ipynb"), "Show all").click();
    await line(page, "NOISE 2").waitFor();
    await eventually(unread).toEqual(["a.lock"]);

    const { revisionId } = await revise({ "z.ts": `\tzero();\n${steps(90)}` });
    await page.setViewportSize({ width: 1440, height: 860 });
    await page.goto(page.url().replace(/\?.*|$/, `?revision=${revisionId}`));
    await button(page, "Hide whitespace changes").click();
    await page.getByText("1 line that changes only in whitespace is hidden.").waitFor();
    await expectValidInBothThemes(page);
    await file(page, "z.ts").getByLabel("Viewed").check();
    await file(page, "a.lock").getByLabel("Viewed").check();
    await eventually(unread).toEqual(["z.ts"]);
  });

  test("a diagram is an image that loads nothing, and a change to it shows in its source", async () => {
    const plan = (last) =>
      `# Plan\n\n\`\`\`mermaid\ngraph LR; A[Start]-->B["<b data-stored-html>Pay</b>"]\nclick A "https://example.invalid"\n%% ${last}\n\`\`\`\n\n\`\`\`mermaid\ngraph LR\nC@{ img: "/from-diagram.png" }\n\`\`\`\n`;
    const { cwd, agent, document, base } = await storeWithDocument(plan("keep it"));
    const { proposalId } = await agent("doc.propose", { document, base, body: plan("drop it") });
    const server = await serve(cwd);
    const page = await openPage(`${server.origin}/?token=${server.token}`);
    await page.getByRole("heading", { name: "Inbox" }).waitFor();
    const loaded = await page.evaluate(() => performance.getEntries().map(({ name }) => name));
    expect(loaded.join()).not.toContain("mermaid");

    // The browser logs the image that it refuses to load.
    page.context().removeAllListeners("console");
    const answered = [];
    page.on("response", (response) => answered.push(response.url()));
    await page.goto(`${server.origin}/proposals/${proposalId}`);
    await button(page, "Rendered").click();
    const drawing = page.locator("[data-kind=added] .diagram img");
    await eventually(() => drawing.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
    await page.locator(".as-source ins", { hasText: "drop" }).waitFor();
    await page.getByText("This diagram cannot be drawn").waitFor();
    expect(answered.join()).toContain("mermaid");
    expect(answered.join()).not.toContain("from-diagram");
    expect(await page.locator(".diagram :is(a, svg, script)").count()).toBe(0);
    await expectValidInBothThemes(page);
  });
});
