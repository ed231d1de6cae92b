import { expect, test } from "vitest";
import { AGENT, as, PERSON, run } from "../../test/support/cli.js";
import { EDITED, storeWithDocument } from "../../test/support/documents.js";
import { openReview } from "../../test/support/review.js";
import { refusal } from "../../test/support/store.js";
import { markBlocked } from "./blocked.ts";

async function openInbox(titles) {
  const review = await openReview();
  await review.person("withdraw", { proposal: review.proposal });
  const made = {};
  for (const title of titles) made[title] = await review.revise(`${title}\n`, { title, new: true });
  async function block(title) {
    const call = { workspace: review.workspace, actor: AGENT };
    await markBlocked(call, made[title].proposalId)({ lingers: true });
    return () => markBlocked(call, made[title].proposalId)({ lingers: false });
  }
  return { ...review, made, block };
}

test("blocked agents come first, and paging misses and repeats nothing as they come and go", async () => {
  const { person, block } = await openInbox("abcdef".split(""));
  const listed = [];
  async function page(after) {
    const { items, next } = await person("inbox", { limit: 2, after });
    listed.push(...items.map(({ title, blocked }) => [title, ...blocked].join()));
    return next;
  }
  const release = await block("d");
  const first = await page();
  await release();
  await block("f");
  await block("a");
  expect(await page(await page(first))).toBeNull();
  expect(listed).toEqual([`d,${AGENT}`, "a", `f,${AGENT}`, "b", "c", "e"]);
  expect(await refusal(person("inbox", { after: "soon" }))).toBe("INVALID_INPUT");
});

test("withdrawing several leaves alone what was revised or decided since the listing", async () => {
  const { person, agent, made, revise } = await openInbox("abc".split(""));
  await revise("again\n", { revises: made.b.proposalId });
  await person("decide", { revision: made.c.revisionId, value: "accepted" });
  const revisions = Object.values(made).map(({ revisionId }) => revisionId);
  expect(await refusal(agent("withdraw.each", { revisions }))).toBe("PERSON_REQUIRED");
  for (let repeat = 0; repeat < 2; repeat++) {
    const { results } = await person("withdraw.each", { revisions });
    expect(results.map(({ error }) => error?.code)).toEqual([
      undefined,
      "STALE_REVISION",
      "ALREADY_DECIDED",
    ]);
  }
  expect((await person("inbox")).items).toMatchObject([{ id: made.b.proposalId }]);
});

test("exactly the document and state proposals that can no longer be accepted are overtaken", async () => {
  const { cwd, person, agent, as: actor, document, propose, save } = await storeWithDocument();
  const late = await propose();
  const { versionId: base } = await save("Rewritten.\n");
  await agent("doc.propose", { document, base, body: EDITED, new: true });
  const lost = await agent("remember", { text: "Retries are capped." });
  const won = await actor("agent:other")("remember", { text: "Retries are capped" });
  await person("decide", { revision: won.revisionId, value: "accepted" });

  const { items } = await person("inbox");
  expect(items.map(({ overtaken }) => overtaken)).toEqual([true, false, true]);
  for (const { revisionId: revision } of [late, lost])
    expect(await refusal(person("decide", { revision, value: "accepted" }))).toBe("STALE_BASE");

  const { stdout } = await run(cwd, ["inbox", "--group"]);
  expect(stdout).toMatch(/^agent:builder.*\n {2}\w+ .*overtaken/);
  expect((await as(cwd, PERSON)("inbox", "--drop-overtaken")).results).toHaveLength(2);
  expect((await person("inbox")).items).toEqual([items[1]]);
});

test("the author's reply to a request for clarification returns the proposal to the inbox", async () => {
  const { person, agent, as: actor, proposal, revision } = await openReview();
  const listed = async () => (await person("inbox")).items.map(({ status }) => status);
  const ask = (message) => person("decide", { revision, value: "needs_clarification", message });
  await ask("Why three?");
  await person("comment", { proposal, message: "And why now?" });
  await actor("agent:bystander")("comment", { proposal, message: "No idea" });
  expect(await listed()).toEqual([]);

  await agent("comment", { proposal, message: "The gateway allows three" });
  expect(await listed()).toEqual(["needs_clarification"]);
  await ask("Says who?");
  expect(await listed()).toEqual([]);
  expect(await person("decide", { revision, value: "accepted" })).toMatchObject({
    status: "accepted",
  });
});
