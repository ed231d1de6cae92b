import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeInBrowser, expectValidInBothThemes, openPage } from "../support/browser.js";
import { AGENT, PERSON, serve } from "../support/cli.js";
import { storeWithDocument } from "../support/documents.js";
import { fork, observation, openStateStore, record } from "../support/state.js";
import { refusal } from "../support/store.js";
import { button, eventually, field, link, visit } from "./scene.js";

const TABLE = "| beta | May |\n| ga | June |";

async function opened(store, path) {
  const server = await serve(store.cwd, { actor: PERSON });
  return openPage(`${server.origin}${path}?token=${server.token}`);
}

async function append(page, name, text) {
  await field(page, name).press("ControlOrMeta+End");
  await page.keyboard.type(text);
}

describeInBrowser("merging", () => {
  test("a document keeps both sides' edits, and a collision waits for a choice", async () => {
    const store = await storeWithDocument(TABLE);
    const { person, agent, propose, show, save, document } = store;
    const page = await opened(store, `/documents/${document}`);
    await append(page, "Body", " firm");
    const { revisionId } = await propose(TABLE.replace("May", "April"), { title: "Launch" });
    await person("decide", { revision: revisionId, value: "accepted" });
    await page.getByText("has moved on to version 2").waitFor();
    await button(page, "Save").click();
    await page.getByText("do not collide").waitFor();
    await button(page, "Merge in the editor").click();
    await button(page, "Save").click();
    await page.getByText("On version 4").waitFor();
    const { versionId: base, ...merged } = await show();
    expect(merged).toMatchObject({ title: "Launch", body: "| beta | April |\n| ga | June | firm" });

    await append(page, "Title", " plan");
    await button(page, "Save").click();
    await eventually(show).toMatchObject({ title: "Launch plan" });

    const fifth = (await show()).versionId;
    await save(merged.body.replace("April", "March"), { base: fifth });
    await refusal(save("| beta | Never |\n| ga | July |", { base, title: "Dates" }));
    await page.getByText("collide in 2 places").waitFor();
    await button(page, "Merge in the editor").click();
    await page.getByText("1 collision left").waitFor();
    expect(await button(page, "Save").isDisabled()).toBe(true);
    await expectValidInBothThemes(page);
    await button(page, "Take version 6").click();
    expect(await button(page, "Save").isDisabled()).toBe(true);
    await button(page, "Dates").click();
    await button(page, "Save").click();
    const settled = { title: "Dates", body: "| beta | March |\n| ga | July |", competing: [] };
    await eventually(show).toMatchObject(settled);

    // An overtaken proposal is merged in the same way.
    const head = (await show()).versionId;
    const late = await agent("doc.propose", {
      document,
      base: head,
      body: "| beta | May |\n| ga | Fall |",
    });
    await save(settled.body.replace("July", "Winter"), { base: head });
    await visit(page, `/proposals/${late.proposalId}`);
    await button(page, "Merge with the head").click();
    await button(page, "Take both").waitFor();
    await expectValidInBothThemes(page);
    await button(page, "Take both").click();
    await button(page, "Make it a revision").click();
    await page.getByText("against version 9").waitFor();
    const { revisions } = await person("proposal", { id: late.proposalId });
    expect(revisions.at(-1).actor).toBe(AGENT);
    await person("decide", { revision: revisions.at(-1).id, value: "accepted" });
    expect((await show()).body).toBe("| beta | May |\n| ga | Winter |\n| ga | Fall |\n");
  });

  test("a record's collisions are chosen or typed, in a proposal and between versions", async () => {
    const store = await openStateStore();
    const { person, agent, load, decide, read, workspace } = store;
    await load("record", record("launch", { dates: { beta: "May", ga: "June" } }));
    const { versionId } = await person("state.show", { id: "launch" });
    const propose = (dates) => agent("state.propose", { id: "launch", set: { dates } });
    const { proposalId } = await propose({ beta: "March", ga: "July" });
    await decide(await propose({ beta: "April", ga: "June" }));
    const page = await opened(store, `/proposals/${proposalId}`);
    await page.getByLabel("your own").waitFor();
    expect(await button(page, "Refresh it").isDisabled()).toBe(true);
    await page.getByLabel("your own").check();
    await field(page, "Your value for dates.beta").fill("Easter");
    await page.reload();
    await eventually(() => field(page, "Your value for dates.beta").inputValue()).toBe("Easter");
    await expectValidInBothThemes(page);
    await button(page, "Refresh it").click();
    await button(page, "Refresh it").waitFor({ state: "detached" });
    await decide({ revisionId: (await person("proposal", { id: proposalId })).revisions[1].id });
    expect((await read("launch")).dates).toEqual({ beta: "Easter", ga: "July" });

    const rival = record("launch", { dates: { beta: "May", ga: "Never" }, status: "paused" });
    await fork(workspace, "record:launch", versionId, rival);
    await link(page, /^launch$/).click();
    await page.getByRole("radio", { name: "Never" }).waitFor();
    expect(await button(page, "Merge them").isDisabled()).toBe(true);
    await page.getByRole("radio", { name: "Never" }).check();
    await button(page, "Merge them").click();
    await eventually(() => read("launch")).toMatchObject({
      dates: { beta: "Easter", ga: "Never" },
      status: "paused",
    });
  });

  test("a document's page tells of its file, its runs and an erased body, and events show whole", async () => {
    const store = await openStateStore();
    const { person, agent, observe, cwd } = store;
    const file = join(cwd, "plan.md");
    const long = `${"A line of the plan.\n".repeat(1100)}The end.\n`;
    writeFileSync(file, long);
    const imported = await person("doc.import", { path: "plan.md" });
    const { documentId: document, versionId: first, observationId } = imported;
    const { versionId: base } = await person("doc.save", {
      document,
      base: first,
      body: "Short\n",
    });
    const { revisionId } = await agent("doc.propose", { document, base, body: "Theirs\n" });
    await person("decide", { revision: revisionId, value: "needs_changes", message: "More" });
    const page = await opened(store, `/documents/${document}`);
    await page.getByText("is behind this document").waitFor();
    await button(page, "Write the file").click();
    await button(page, "Write the file").waitFor({ state: "detached" });
    expect(readFileSync(file, "utf8")).toBe("Short\n");
    expect(await page.getByLabel("Revise").count()).toBe(0);

    const runner = (name, script) =>
      person("runner.add", { name, kind: "command", command: [process.execPath, "-e", script] });
    await runner("slow", "setInterval(() => {}, 1000)");
    await page.getByLabel("Runner").selectOption("slow");
    await field(page, "Instruction").fill("Take your time");
    await button(page, "Run").click();
    await button(page, "Cancel").waitFor();
    await eventually(() => field(page, "Instruction").inputValue()).toBe("");
    const { proposalId } = await person("doc.run", { document, instruction: "Tidy" });
    for (const _ of [1, 2]) await person("doc.run", { document, revises: proposalId });
    await eventually(() => page.getByText("returned the same edit").count()).toBe(2);
    await button(page, "Cancel").click();
    await eventually(() => field(page, "Instruction").inputValue()).toBe("Take your time");

    await person("erase", { id: base });
    await button(page, "Write a new text").waitFor();
    expect(await field(page, "Body").count()).toBe(0);
    await button(page, "Write a new text").click();
    await append(page, "Body", "Anew");
    await button(page, "Save").click();
    await eventually(() => person("doc.show", { document })).toMatchObject({ body: "Anew" });

    await visit(page, `/events/${observationId}`);
    await page.getByText("These are the first 20,000 characters").waitFor();
    await button(page, "Show all").click();
    await page.getByText("The end.").waitFor();
    await observe(observation("late", { summary: "Now late" }));
    await visit(page, `/events/${(await person("state.follow", { ref: "ref:late" })).id}`);
    await page.getByRole("term").getByText("change.new_value").waitFor();
    await expectValidInBothThemes(page);
  });
});
