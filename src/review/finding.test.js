import { expect, test } from "vitest";
import { AGENT } from "../../test/support/cli.js";
import { twoProposals } from "../../test/support/finding.js";
import { openPlainReview } from "../../test/support/plain-review.js";
import { markBlocked } from "./blocked.ts";

const NAME = AGENT.replace("agent:", "");

test("the inbox filters by words, agent, branch and status, in any letter case", async () => {
  const { person, cap, rename } = await twoProposals();
  const ids = async (filter) => (await person("inbox", filter)).items.map(({ id }) => id);
  expect(await ids({ words: " RETRIES größe " })).toEqual([cap]);
  expect(await ids({ words: cap.slice(0, 8) })).toEqual([cap]);
  expect(await ids({ words: "%" })).toEqual([]);
  expect(await ids({ words: "rename" })).toEqual([]);
  expect(await ids({ words: "rename", all: true })).toEqual([rename]);
  expect(await ids({ agent: NAME.toUpperCase() })).toEqual([cap]);
  expect(await ids({ agent: AGENT, all: true })).toEqual([rename, cap]);
  expect(await ids({ agent: "nobody" })).toEqual([]);
  expect(await ids({ branch: "fix/backoff", all: true })).toEqual([cap]);
  expect(await ids({ branch: "fix", all: true })).toEqual([]);
  expect(await ids({ status: "rejected" })).toEqual([rename]);
});

test("search finds ids, agents, branches and verdicts, and names each one's proposal", async () => {
  const { person, cap, rename } = await twoProposals();
  const found = async (text) =>
    (await person("search", { text })).results.map(({ kind, proposal }) => [kind, proposal.id]);
  expect(await found(cap.slice(0, 10).toUpperCase())).toEqual([["proposal", cap]]);
  expect(await found("fix/backoff")).toEqual([["proposal", cap]]);
  expect(await found(`${AGENT} rename`)).toEqual([["proposal", rename]]);
  expect(await found(NAME)).toEqual([
    ["proposal", rename],
    ["proposal", cap],
  ]);
  const { results } = await person("search", { text: "rejected" });
  expect(results).toMatchObject([{ proposal: { title: "Rename the steps", status: "rejected" } }]);
  expect(await found(results[0].eventId)).toEqual([["decision", rename]]);
});

test("a blocking question ranks above an older proposal whose agent waits", async () => {
  const { workspace, person, agent, proposal } = await openPlainReview();
  const propose = async (id) =>
    (await agent("state.propose", { id, set: { summary: id } })).proposalId;
  const [waited, asked] = [await propose("waited"), await propose("asked")];
  await markBlocked({ workspace, actor: AGENT }, waited)({ lingers: true });
  await agent("ask", { proposal: asked, message: "Which month?" });
  const first = await person("inbox", { limit: 1 });
  const rest = await person("inbox", { after: first.next });
  expect([...first.items, ...rest.items].map(({ id }) => id)).toEqual([asked, waited, proposal]);
});

test("the answer to a blocking question ends a wait on its proposal", async () => {
  const { person, agent, proposal } = await openPlainReview();
  const { questionId } = await agent("ask", { proposal, message: "Which month?" });
  const waiting = agent("wait", { proposal });
  await expect.poll(async () => (await person("inbox")).items[0].blocked).toEqual([AGENT]);
  await person("answer", { question: questionId, message: "May" });
  expect(await waiting).toMatchObject({ status: "open", questions: [{ status: "answered" }] });
});
