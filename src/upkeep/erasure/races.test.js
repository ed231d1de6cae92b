import { expect, test, vi } from "vitest";
import { storeWithDocument } from "../../../test/support/documents.js";
import { openTestStore, refusal } from "../../../test/support/store.js";

test("a comment cannot quote text that was erased while it was being written", async () => {
  const { workspace, person, agent, propose } = await storeWithDocument();
  const { revisionId: proposal } = await propose("The password is swordfish.\n");
  const { log } = workspace.ledger;
  vi.spyOn(log, "append").mockImplementationOnce(async (batch) => {
    await person("erase", { text: "swordfish" });
    return log.append(batch);
  });
  const comment = agent("comment", { proposal, line: 1, message: "Take this out" });
  expect(await refusal(comment)).toBe("CONTENT_UNAVAILABLE");
});

test.for(["pulled", "pushed"])("nor text whose erasure was %s here meanwhile", async (way) => {
  const { workspace, person, agent, propose } = await storeWithDocument();
  const { revisionId: proposal } = await propose("The password is swordfish.\n");
  const other = await openTestStore();
  const syncWith = (as, { place }) => as("sync", { remote: place.store });
  await syncWith(other.person, workspace);
  await other.person("erase", { text: "swordfish" });
  const { log } = workspace.ledger;
  vi.spyOn(log, "append").mockImplementationOnce(async (batch) => {
    await (way === "pulled"
      ? syncWith(person, other.workspace)
      : syncWith(other.person, workspace));
    return log.append(batch);
  });
  const comment = agent("comment", { proposal, line: 1, message: "Take this out" });
  expect(await refusal(comment)).toBe("CONTENT_UNAVAILABLE");
});

test("an erasure takes a quote that was written while it was being planned", async () => {
  const { workspace, person, agent, propose } = await storeWithDocument();
  const { revisionId: proposal } = await propose("The password is swordfish.\n");
  const { log } = workspace.ledger;
  vi.spyOn(log, "append").mockImplementationOnce(async (batch) => {
    await agent("comment", { proposal, line: 1, message: "Take this out" });
    return log.append(batch);
  });
  await person("erase", { id: proposal, field: "body" });
  const { comments } = await person("proposal", { id: proposal });
  expect(comments.map(({ quote }) => quote)).toEqual(["[content removed]"]);
});
