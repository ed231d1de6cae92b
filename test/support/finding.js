import { repository } from "./folders.js";
import { openTestStore } from "./store.js";

/** An open proposal and a later, rejected one, each from a branch of its own. */
export async function twoProposals() {
  const repo = repository({ "a.txt": "one\n" });
  const store = await openTestStore(repo.root);
  async function propose(branch, title) {
    repo.git("checkout", "-qb", branch);
    repo.write({ "a.txt": `${title}\n` });
    return (await store.agent("propose", { title, new: true })).proposalId;
  }
  const cap = await propose("fix/backoff", "Cap the Größe of retries");
  const rename = await propose("tidy", "Rename the steps");
  await store.person("decide", { revision: rename, value: "rejected", message: "Too wide" });
  return { ...store, repo, cap, rename };
}
