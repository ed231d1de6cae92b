import { expect, test } from "vitest";
import {
  describeInBrowser,
  expectValidInBothThemes,
  expectValidPage,
  hostileMarkdown,
  openPage,
} from "../support/browser.js";
import { PERSON, serve } from "../support/cli.js";
import { EDITED, PLAN, storeWithDocument } from "../support/documents.js";
import { refusal } from "../support/store.js";
import { button, commitAndCutOff, eventually, field, link, visit } from "./scene.js";

/** A document in a real store, and a browser signed in to the built server. */
async function writing(body) {
  const store = await storeWithDocument(body);
  const server = await serve(store.cwd, { actor: PERSON });
  const page = await openPage(`${server.origin}/documents/${store.document}?token=${server.token}`);
  await field(page, "Body").waitFor();
  return { ...store, server, page };
}

async function append(page, text) {
  await field(page, "Body").press("ControlOrMeta+End");
  await page.keyboard.type(text);
}

async function decide(page, choice, confirmation, reason = "") {
  await button(page, choice).click();
  await field(page, "Reason").fill(reason);
  await button(page, confirmation).click();
}

const saved = (page) => page.getByText("Saved", { exact: true }).waitFor();

describeInBrowser("documents", () => {
  test("an event leads to a document, a run, feedback, an accepted version and its lineage", async () => {
    const { page, person, base: event } = await writing();
    const notes = await person("doc.new", { title: "Budget", body: "Ten" });
    await person("doc.save", { document: notes.documentId, base: notes.versionId, body: "Twenty" });
    await visit(page, `/events/${event}`);
    await button(page, "New document").click();
    await append(page, "We launch soon.");
    await page.keyboard.press("ControlOrMeta+s");
    await page.getByText("On version 2").waitFor();
    const document = page.url().split("/").at(-1);

    await button(page, "Add context").click();
    await page.getByLabel("Find context").fill("twenty");
    await page.getByRole("button", { name: "Budget document" }).click();
    await page.getByLabel("Version of Budget").selectOption({ label: "Version 1" });
    await field(page, "Instruction").fill("Add the budget");
    await button(page, "Run").click();
    await link(page, /^Review$/).click();

    await button(page, "Comment on line 1").click();
    await field(page, "Comment on line 1").fill("Name the day");
    await button(page, "Suggest a change").click();
    expect(await field(page, "Suggested text").inputValue()).toBe("We launch soon.");
    await field(page, "Suggested text").fill("We launch on Monday.");
    await page.keyboard.press("ControlOrMeta+Enter");
    await page.getByRole("figure").locator("ins", { hasText: "We launch on Monday." }).waitFor();
    await decide(page, "Request changes", "Send back revision 1", "Too vague");
    await button(page, "Run fixture (no model) again").click();
    await link(page, "Read revision 2").click();
    await decide(page, "Accept", "Accept revision 2");
    await page.getByText("This became version 3.").waitFor();
    expect((await person("doc.show", { document })).body).toMatch(
      /^We launch soon.*Too vague.*Name the day/s,
    );

    await button(page, "Lineage").click();
    const lineage = page.getByRole("group", { name: "Lineage" });
    expect(await lineage.innerText()).toMatch(
      /Source event\s+Plan.*Version 2.*Budget.*Runner revision.*Succeeded.*revision 2.*Accepted.*Version 3/s,
    );
    await link(lineage, "Succeeded").click();
    const under = (name) => page.locator("section", { hasText: name }).innerText();
    expect(await under("Selected by the person")).toMatch(/Add the budget.*\bTen\b/s);
    expect(await under("Selected by the person")).not.toMatch(/Twenty|Too vague/);
    expect(await under("Added by Countersign")).toMatch(/You edit one.*Too vague/s);
  });

  test("unsaved work outlives its tab and the server, and saving changes no other byte", async () => {
    const text = "\uFEFF---\r\n# note\r\na: [\n---\r\nOn Friday\rend\r\n";
    const { page, server, cwd, show, document } = await writing(text);
    await append(page, "One");
    await page.reload();
    await append(page, "\nTwo");
    const context = page.context();
    await page.close();
    await server.stop("SIGKILL");

    const again = await serve(cwd, { actor: PERSON }, [
      "open",
      "--port",
      new URL(server.origin).port,
    ]);
    const address = `${again.origin}/documents/${document}?token=${again.token}`;
    const [tab, second] = [await context.newPage(), await openPage(address)];
    await tab.goto(address);
    await button(tab, "Save").click();
    await saved(tab);
    expect((await show()).body).toBe(`${text}One\r\nTwo`);
    await field(second, "Body").getByText("Two").waitFor();
  });

  test("a save on a moved head keeps both texts, which are merged and then restored", async () => {
    const { page, save, show } = await writing();
    await append(page, "Mine");
    await save(EDITED);
    await page.getByText("has moved on to version 2").waitFor();
    await button(page, "Save").click();
    await button(page, "Merge in the editor").click();
    await button(page, "Save").click();
    await page.getByText("On version 4").waitFor();
    expect(await show()).toMatchObject({ body: `${EDITED}Mine`, competing: [] });

    await refusal(save("Late"));
    await button(page, "Keep version 5").click();
    await field(page, "Body").getByText("Late").waitFor();
    await link(page, "Version 2 saved").click();
    expect(await page.locator("ins").first().innerText()).toBe("Monday");
    await button(page, "Restore version 2").click();
    await page.getByText("On version 7").waitFor();
    expect((await show()).body).toBe(EDITED);
  });

  test("some hunks, or an edit, are accepted once although the request is cut off", async () => {
    const { page, propose, show, agent, document } = await writing();
    await visit(page, `/proposals/${(await propose()).proposalId}`);
    await page.getByLabel("Hunk 1 of 2").uncheck();
    await page.route("**/api/doc.accept", (route) => route.abort(), { times: 1 });
    await decide(page, "Accept with 1 of 2 hunks", "Accept with 1 of 2 hunks");
    await page.getByText("That was not recorded").waitFor();
    expect((await show()).versions).toHaveLength(1);

    await page.route("**/api/doc.accept", commitAndCutOff, { times: 1 });
    await button(page, "Accept with 1 of 2 hunks").click();
    await button(page, "Accept").waitFor();
    const { versionId: base, body, versions } = await show();
    expect([body, versions.length]).toEqual([PLAN.replace("small", "ready"), 2]);
    expect((await agent("log", { type: "decision" })).events).toHaveLength(1);

    const { proposalId } = await agent("doc.propose", { document, base, body: "Theirs\r\n" });
    await visit(page, `/proposals/${proposalId}`);
    await button(page, "Edit").click();
    await append(page, "Mine");
    await page.reload();
    await decide(page, "Accept with your edits", "Accept with your edits");
    await link(page, "See what was changed").click();
    await page.getByRole("heading", { name: "History of Plan" }).waitFor();
    expect(await page.locator("[data-kind=added] .line-text").innerText()).toBe("Mine");
    expect((await show()).body).toBe("Theirs\r\nMine");
  });

  test("a stale base is refused and run again, and a slow run shows progress until cancelled", async () => {
    const { page, person, document, save, show } = await writing();
    const { proposalId } = await person("doc.run", { document, instruction: "Tidy" });
    await visit(page, `/proposals/${proposalId}`);
    await save("Newer\n");
    await page.getByRole("region", { name: "Decision" }).getByText("has moved on").waitFor();
    expect(await button(page, "Accept").isDisabled()).toBe(true);
    await button(page, "Run fixture (no model) again").click();
    await link(page, "Read revision 2").click();
    await decide(page, "Reject", "Reject revision 2", "No notes");
    await eventually(show).toMatchObject({ body: "Newer\n", proposals: [{ status: "rejected" }] });

    const ready = {
      type: "ready",
      protocol: "countersign-runner",
      version: 1,
      build: "slow",
      operations: ["document.edit"],
    };
    const lines = [ready, { type: "progress", message: "Reading slowly" }].map((each) =>
      JSON.stringify(each),
    );
    const script = `console.log(${JSON.stringify(lines.join("\n"))}); setInterval(() => {}, 1000)`;
    await person("runner.add", {
      name: "slow",
      kind: "process",
      command: [process.execPath, "-e", script],
    });
    await visit(page, `/documents/${document}`);
    await page.getByLabel("Runner").selectOption("slow");
    await field(page, "Instruction").fill("Take your time");
    await button(page, "Run").click();
    await page.getByText("Reading slowly").waitFor();
    await button(page, "Cancel").click();
    await page.getByText("Cancelled", { exact: true }).waitFor();
    expect((await show()).proposals).toHaveLength(1);
  });

  test("a megabyte is edited, previewed and rewritten with only a screenful drawn", async () => {
    const paragraphs = (word) =>
      Array.from({ length: 18_000 }, (_, n) => `${word} ${n} `.repeat(5)).join("\n\n");
    const { page, show, agent, document } = await writing(paragraphs("Before"));
    const expectFewElements = async () =>
      expect(await page.locator("main *").count()).toBeLessThan(3_000);
    await append(page, "En");
    await page.reload();
    await append(page, "d!");
    await page.keyboard.press("ControlOrMeta+s");
    await saved(page);
    const { body, versionId: base } = await show();
    expect(body.length > 2 ** 20 && body === `${paragraphs("Before")}End!`).toBe(true);
    await button(page, "Preview").click();
    await expectFewElements();

    const { proposalId } = await agent("doc.propose", {
      document,
      base,
      body: paragraphs("Rewritten"),
    });
    await visit(page, `/proposals/${proposalId}`);
    for (const view of ["Source", "Rendered"]) {
      await button(page, view).click();
      await page.locator("[data-kind=removed]").first().waitFor();
      await expectFewElements();
    }
  });

  test("every page is valid at both widths and in both themes, whatever is stored", async () => {
    const hostile = await hostileMarkdown();
    const { page, person, document, save } = await writing(`# Plan\n\n${hostile}\n`);
    const title = hostile.slice(-400).replaceAll("\n", " ");
    const { versionId: base } = await save(`# Plans\n\n${hostile} more\n`, { title });
    const { proposalId, runId } = await person("doc.run", {
      document,
      instruction: hostile,
      context: [base],
    });
    await person("comment", { proposal: proposalId, line: 3, message: hostile });

    async function expectValid(sign) {
      await sign.first().waitFor();
      await expectValidInBothThemes(page);
    }
    await expectValid(link(page, /^Review$/));
    await button(page, "Preview").click();
    await button(page, "Add context").click();
    await page.setViewportSize({ width: 375, height: 860 });
    await expectValidPage(page);
    await button(page, "Details").click();
    await expectValidPage(page);
    await page.setViewportSize({ width: 1440, height: 860 });
    await visit(page, `/proposals/${proposalId}`);
    await expectValid(button(page, "Resolve"));
    await button(page, "Rendered").click();
    await visit(page, `/documents/${document}/compare`);
    await expectValid(page.locator(".prose ins"));
    await visit(page, `/runs/${runId}`);
    await expectValid(page.getByText("None yet"));
    await refusal(save("Late"));
    await visit(page, `/documents/${document}`);
    await expectValid(button(page, "Merge in the editor"));
    await visit(page, "/documents?find=stored");
    await expectValid(page.getByText("2 heads compete"));
  });
});
