import { sealEvent } from "../../src/store/ledger/event.ts";
import { repository } from "./folders.js";
import { openTestStore } from "./store.js";

/** A store with one open code proposal. `revise` edits the file and proposes again. */
export async function openReview() {
  const repo = repository({ "pay.js": "one\ntwo\nthree\n" });
  const store = await openTestStore(repo.root);
  const revise = (text, input) => {
    repo.write({ "pay.js": text });
    return store.agent("propose", input);
  };
  const { proposalId, revisionId } = await revise("one\n2\nthree\nfour\n", { title: "Count on" });
  const read = () => store.person("proposal", { id: proposalId });
  return { ...store, repo, revise, read, proposal: proposalId, revision: revisionId };
}

/** Appends a variant of a stored event, as a replica working offline would have written it. */
export async function arriveLike({ ledger }, id, changes = {}) {
  const original = await ledger.findById(id);
  const payload = { ...original.payload, ...changes };
  const event = sealEvent({ ...original, key: `${original.key} elsewhere`, payload });
  await ledger.append({ events: [{ event, tags: [event.subject] }] });
  return event.id;
}
