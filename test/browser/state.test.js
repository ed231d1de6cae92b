import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { ingestEvents } from "../../src/evidence/ingest/store.ts";
import {
  describeInBrowser,
  expectValidInBothThemes,
  hostileMarkdown,
  openPage,
} from "../support/browser.js";
import { serve } from "../support/cli.js";
import { persona } from "../support/context.js";
import { repository } from "../support/folders.js";
import { fork, observation, output, patch, record } from "../support/state.js";
import { openTestStore } from "../support/store.js";
import { button, eventually, field, link } from "./scene.js";

const pay = (times) => `export function pay() {\n  return retry(charge, ${times});\n}\n`;
const ODD_ID = "größe #1?x=100%25";

const group = (within, name) => within.getByRole("group", { name, exact: true });
const region = (within, name) => within.getByRole("region", { name, exact: true });

/** A store with records and hostile text in them, open in a browser that is never reloaded. */
async function opened(path, more = []) {
  const repo = repository({ "src/pay.ts": pay(3) });
  const [store, server, hostile] = await Promise.all([
    openTestStore(repo.root),
    serve(repo.root),
    hostileMarkdown(),
  ]);
  const records = [
    record("launch", { goals: [hostile] }),
    record("picture", { primary_family: "operating" }),
    ...more,
  ];
  await store.person("state.import", {
    items: [
      ...records.map((value) => ({ collection: "record", value })),
      { collection: "persona", value: persona("ops", ["operating"], { mission: hostile }) },
    ],
  });
  await ingestEvents(store.workspace, [observation("late")]);
  const page = await openPage(`${server.origin}${path}?token=${server.token}`);
  const accept = ({ revisionId }) =>
    store.person("decide", { revision: revisionId, value: "accepted" });
  return { ...store, repo, page, hostile, accept };
}

describeInBrowser("state", () => {
  test("records are listed, read at any point, resolved, and traced from the brief", async () => {
    const many = Array.from({ length: 55 }, (_, n) => record(`task.${n}`, { status: "done" }));
    const odd = record(ODD_ID, {
      summary: "The <b data-stored-html>odd</b> deal",
      status: "x".repeat(99),
    });
    const { page, person, agent, workspace, accept, hostile } = await opened("/state", [
      ...many,
      odd,
    ]);
    const rows = () => page.getByRole("list", { name: "Records" }).getByRole("link").count();
    await eventually(rows).toBe(50);
    // An event arrives while the next page is on its way.
    await page.route(
      /state\.list.*after=/,
      async (route) => {
        await agent("remember", { text: "Lists come in pages" });
        await page.waitForTimeout(500);
        await route.continue();
      },
      { times: 1 },
    );
    await button(page, "Show more").click();
    await eventually(rows).toBe(58);
    await page.getByLabel("Status").selectOption("active");
    await eventually(rows).toBe(2);
    await link(page, "Work 1").click();
    await eventually(rows).toBe(1);

    // Its timeline grows live, and each version and time can be read.
    await link(page, "About launch").click();
    const change = { id: "launch", set: { status: "late" }, evidence: ["ref:late"] };
    const proposed = await agent("state.propose", { ...change, message: hostile });
    await page.getByText("Waiting proposals").waitFor();
    await accept(proposed);
    await eventually(() => group(page, "Status").locator("del, ins").allTextContents()).toEqual([
      "active",
      "late",
    ]);
    await link(page, "Now late").waitFor();
    await page.getByRole("link", { name: "Open this version" }).last().click();
    await page.getByTitle("Active", { exact: true }).waitFor();
    await page.getByLabel("Time", { exact: true }).fill("2001-02-03T04:05");
    await button(page, "View then").click();
    await page.getByText("did not exist at").waitFor();
    await link(page, "Back to now").click();

    // A second head arrives, and the person keeps the first.
    const first = (await person("state.history", { id: "launch" })).versions.at(-1);
    await fork(workspace, "record:launch", first.id, record("launch", { status: "paused" }));
    const competing = region(page, "Competing versions");
    await group(competing, "status").getByText("paused").waitFor();
    await page.getByText("Disputed", { exact: true }).waitFor();
    await expectValidInBothThemes(page);
    await button(competing, "Keep this version").first().click();
    await competing.waitFor({ state: "detached" });
    const kept = await person("state.show", { id: "launch" });
    expect(kept).toMatchObject({ state: { status: "late" }, heads: [kept.versionId] });

    await page.keyboard.type("gt");
    await link(page, "odd").waitFor();
    await expectValidInBothThemes(page);
    await button(page, "Brief").click();
    await field(page, "About").fill("launch");
    await button(page, "Show").click();
    await eventually(() =>
      region(page, "What is true now?").getByRole("link").allTextContents(),
    ).toEqual(["Open", "ref:late"]);
    await region(page, "Who is responsible?").getByText("launch has no owner.").waitFor();
    await expectValidInBothThemes(page);
    await link(page, "ref:late").click();
    await page.getByRole("heading", { name: "Now late" }).waitFor();
    await page.goBack();

    // The preview is the agent's text, but for the id of a package that it does not record.
    await button(page, "Context").click();
    await page.getByLabel("Persona").selectOption("persona.ops");
    const { text } = await person("context.preview", { persona: "ops" });
    expect(text).toContain("About picture");
    await eventually(() => page.locator("pre").textContent()).toBe(text);
    await expectValidInBothThemes(page);
    const given = await agent("context", { persona: "ops" });
    await link(page, "Stream").click();
    await link(page, "Gave out a context package").click();
    await link(page, "Open the package").click();
    await page.getByText("What the agent was told").waitFor();
    expect(await page.locator("pre").textContent()).toBe(given.text);

    await page.keyboard.type("/odd\n");
    await link(page, "odd").click();
    await page.getByRole("heading", { level: 1, name: odd.summary }).waitFor();
    await page.reload();
    await link(page, ODD_ID).waitFor();
    await person("state.remove", { collection: "record", id: ODD_ID });
    await page.getByText("It is no longer in use. Its timeline").waitFor();
    await page.getByRole("heading", { level: 1, name: `record:${ODD_ID}` }).waitFor();
  });

  test("the brief and the context notice a failed source, and warn only then", async () => {
    const { page, person, agent } = await opened("/state/brief");
    const source = repository({ "a.txt": "a" });
    await person("source.add", { module: "git", place: source.root });
    await agent("source.pull");
    await page.getByText("Fresh sources: git.").waitFor();
    expect(await page.getByText("on these answers").count()).toBe(0);
    const context = await page.context().newPage();
    await context.goto(page.url().replace("/brief", "/context"));
    await context.getByText("Source git is fresh").waitFor();

    renameSync(source.root, `${source.root}-moved`);
    await agent("source.pull");
    for (const each of [page, context]) await each.getByText("Source git has FAILED").waitFor();
  });

  test("proposals are read field by field, and facts are replaced, reconfirmed and retired", async () => {
    const { page, person, agent, repo, accept, hostile } = await opened("/");
    const review = async (title) => {
      await link(page, /^Inbox/).click();
      await page
        .getByRole("list", { name: "Proposals" })
        .getByRole("link", { name: title })
        .click();
    };
    await agent("packet", { trigger: "source.late" });
    const { proposalId } = await agent("state.commit", {
      output: output("late", {
        state_proposals: [
          patch({ status: "late", blockers: [hostile] }, { uncertainty: [hostile] }),
        ],
        action_proposals: [{ summary: "Warn support", risk: "low", approval_required: true }],
      }),
    });
    await review("Review of late");
    await link(page, "Now late").waitFor();
    await page.getByText("never carries an action out").waitFor();
    await page.keyboard.type("jjc");
    await group(page, "Status").getByRole("textbox").first().fill("Since when?");
    await page.keyboard.press("Control+Enter");
    await group(page, "Status").getByRole("article").getByText("Since when?").waitFor();
    const { comments } = await person("proposal", { id: proposalId });
    expect(comments.map(({ path, quote }) => [path, quote.trim()])).toEqual([
      ["launch", '"status": "late",'],
    ]);
    await agent("comment", { proposal: proposalId, path: "launch", line: 2, message: "Elsewhere" });
    await region(page, "launch").getByText("Elsewhere").waitFor();

    await accept(await agent("state.propose", { id: "launch", set: { status: "paused" } }));
    await button(page, "Refresh it").waitFor();
    await expectValidInBothThemes(page);
    await page.getByRole("radio", { name: "proposed late" }).check();
    await button(page, "Refresh it").click();
    await group(page, "Status").locator("del", { hasText: "paused" }).waitFor();
    await button(page, "Accept").click();
    await button(page, "Accept revision 2").click();
    await eventually(async () => (await person("state.show", { id: "launch" })).state.status).toBe(
      "late",
    );

    const facts = async () =>
      (await person("fact.list")).facts.map(({ text, stale }) => [text, stale]);
    const text = "Payments retry a few times";
    await accept(await agent("remember", { text: "Payments retry three times" }));
    await agent("remember", { text, cite: ["src/pay.ts:1-3"] });
    await review(text);
    await page.getByRole("figure").getByText("retry(charge, 3)").waitFor();
    await button(page, "Accept in its place…").click();
    await button(page, "Accept and replace").click();
    await eventually(facts).toEqual([[text, null]]);

    repo.write({ "src/pay.ts": pay(5) });
    await page.keyboard.type("gf");
    await link(page, /few times.*Stale/).click();
    await link(page, "Reconfirm, reword or retire").click();
    await button(page, "Reconfirm it").waitFor();
    expect(await page.getByRole("figure").locator("b").allTextContents()).toEqual(["3", "5"]);
    await expectValidInBothThemes(page);
    await button(page, "Reconfirm it").click();
    await eventually(facts).toEqual([[text, null]]);

    repo.write({ "src/pay.ts": pay(7) });
    await review("Still true?");
    await button(page, "Reword…").click();
    expect(await button(page, "Request changes").isDisabled()).toBe(true);
    await field(page, "The fact in your words").fill("Payments retry seven times");
    await button(page, "Accept this wording").click();
    await eventually(facts).toEqual([["Payments retry seven times", null]]);

    // The decision bar takes the typed words too.
    repo.write({ "src/pay.ts": pay(9) });
    await review("Still true? Payments retry seven");
    await button(page, "Reword…").click();
    expect(await page.getByText("Unsigned").count()).toBe(0);
    await field(page, "The fact in your words").fill("Payments retry nine times");
    await button(page, "Accept in your words").click();
    await button(group(page, "Reason form"), "Accept in your words").click();
    await eventually(facts).toEqual([["Payments retry nine times", null]]);

    await link(page, "Payments retry nine times").click();
    await eventually(() => link(page, /^Facts$/).getAttribute("aria-current")).toBe("page");
    await button(page, "Retire…").click();
    await button(page, "Retire the fact").click();
    await page.getByTitle("Retired").waitFor();
    expect(await facts()).toEqual([]);
    await expectValidInBothThemes(page);
  });
});
