import { openTestStore } from "./store.js";

/** A store with one open proposal, for tests that need no code, and so no git. */
export async function openPlainReview() {
  const store = await openTestStore();
  const input = { id: "launch", set: { summary: "Count on May" } };
  const { proposalId, revisionId } = await store.agent("state.propose", input);
  const read = () => store.person("proposal", { id: proposalId });
  return { ...store, read, proposal: proposalId, revision: revisionId };
}
