import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { markBlocked } from "../../src/review/blocked.ts";
import { describeInBrowser, expectValidInBothThemes, openPage } from "../support/browser.js";
import { AGENT, serve } from "../support/cli.js";
import { EDITED, PLAN } from "../support/documents.js";
import { repository } from "../support/folders.js";
import { openTestStore } from "../support/store.js";
import { BEFORE, button, eventually } from "./scene.js";

async function failingReceiver() {
  const server = createServer((_, response) => response.writeHead(503).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

describeInBrowser("a small inbox", () => {
  test("orders, groups, decides several, drops the overtaken and tells of what arrives", async () => {
    const repo = repository(BEFORE);
    const [store, server] = await Promise.all([openTestStore(repo.root), serve(repo.root)]);
    const { workspace, as, agent, person } = store;
    const propose = (title, actor = AGENT, input = { new: true }) => {
      repo.write({ "notes.md": `${title} ${JSON.stringify(input)}\n` });
      return as(actor)("propose", { title, ...input });
    };
    await person("webhook.set", { url: await failingReceiver() });
    const [first, asked] = [await propose("First"), await propose("Asked", "agent:tester")];
    const [revised, awaited] = [await propose("Revised"), await propose("Awaited")];
    await agent("ask", { proposal: asked.proposalId, message: "Really?" });
    const { documentId: document, versionId: base } = await person("doc.new", {
      title: "Plan",
      body: PLAN,
    });
    await agent("doc.propose", { document, base, body: EDITED, summary: "Late" });
    await person("doc.save", { document, base, body: "Rewritten.\n" });
    await person("webhook.deliver");
    const release = markBlocked({ workspace, actor: AGENT }, awaited.proposalId);
    onTestFinished(() => release({ lingers: false }));

    const page = await openPage(server.url);
    const titles = () => page.locator(".row strong").allTextContents();
    const row = (title) => page.getByRole("listitem").filter({ hasText: title });
    await eventually(titles).toEqual(["Asked", "Awaited", "First", "Revised", "Late"]);
    await row("Awaited").getByText("Blocks an agent").waitFor();
    await row("Late").getByText("Overtaken").waitFor();
    await page.getByText("The webhook is retrying: HTTP 503").waitFor();
    await eventually(() => page.title()).toMatch(/^\(5\) Inbox/);
    await button(page, "Group by agent and worktree").click();
    await eventually(titles).toEqual(["Asked", "Awaited", "First", "Revised", "Late"]);

    await page.keyboard.type("jjjxjx");
    await page.getByRole("checkbox", { name: "Select all from agent:tester" }).check();
    await expectValidInBothThemes(page);
    await button(page, "Drop overtaken").click();
    await row("Late").waitFor({ state: "detached" });
    await propose("Revised", AGENT, { revises: revised.proposalId });
    await row("Revised").getByText("revised after you selected it").waitFor();
    await button(page, "Accept").click();
    await button(page, "Accept 3 proposals").click();
    await row("Revised").getByRole("alert").getByText("has been superseded").waitFor();
    await row("Asked").getByRole("alert").getByText("blocks acceptance").waitFor();
    await expectValidInBothThemes(page);
    expect((await person("proposal", { id: first.proposalId })).status).toBe("accepted");

    await page.keyboard.type("XW");
    await button(page, "Withdraw 3 proposals").click();
    await page.getByText("Nothing waits for you").waitFor();
    await eventually(() => page.title()).toMatch(/^Inbox/);

    // The system's own notifications cannot be read back, and a headless page never loses focus.
    await page.evaluate(() => {
      window.notified = [];
      window.Notification = class extends EventTarget {
        static permission = "granted";
        static requestPermission = async () => "granted";
        constructor(title) {
          super();
          window.notified.push(title);
        }
      };
      document.hasFocus = () => false;
    });
    await propose("Unannounced");
    await row("Unannounced").waitFor();
    const watching = page.waitForResponse(/inbox\?all=true/);
    await button(page, "Notify me when something arrives").click();
    await (await watching).finished();
    await propose("Announced");
    await eventually(() => page.evaluate(() => window.notified)).toEqual(["Announced"]);
  });
});
