import { expect, test, vi } from "vitest";
import { fact, seed } from "../../../test/support/context.js";
import { openTestStore } from "../../../test/support/store.js";
import { Batcher } from "../../store/log/batcher.ts";

test("an engine that batches its lookups fetches forty facts in three round trips", async () => {
  const earlier = await openTestStore();
  const facts = Array.from({ length: 40 }, (_, n) => fact(`fact.${n}`, `Lesson ${n} holds.`));
  await seed(earlier.workspace, "memory", facts);
  await earlier.agent("context.preview");

  const { workspace, agent } = await openTestStore(earlier.cwd);
  const { log } = workspace.ledger;
  const { getContent } = log;
  const roundTrip = vi.fn((hashes) => Promise.all(hashes.map((hash) => getContent(hash))));
  const lookups = new Batcher(roundTrip);
  log.getContent = (hash) => lookups.submit(hash);

  const { text } = await agent("context.preview");
  expect(text.match(/Lesson \d+ holds/g)).toHaveLength(40);
  expect(roundTrip).toHaveBeenCalledTimes(3);
});
