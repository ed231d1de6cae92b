import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { describeInBrowser, expectValidPage, openPage } from "../support/browser.js";
import { serve } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { gitHubFor } from "../support/github.js";
import { openTestStore } from "../support/store.js";
import { AFTER, BEFORE } from "./scene.js";

/** Passes bytes on from another local port, as `ssh -L` does. */
async function forwardTo(origin) {
  const forward = createServer((near) => {
    const far = connect(Number(new URL(origin).port), "127.0.0.1");
    for (const end of [near, far]) end.on("error", () => {});
    near.pipe(far).pipe(near);
  });
  await once(forward.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void forward.close());
  return `http://127.0.0.1:${forward.address().port}`;
}

describeInBrowser("a pull request", () => {
  test("shows its author and threads, and takes a write through a forwarded port", async () => {
    const repo = repository(BEFORE);
    const github = await gitHubFor(repo);
    github.push(AFTER);
    github.commentOn("src/retry.ts", "Is a pause needed?", { line: 30 });
    const [{ person }, server] = await Promise.all([openTestStore(repo.root), serve(repo.root)]);
    const { proposalId } = await person("pull.open", { pull: "7" });
    const origin = await forwardTo(server.origin);
    const page = await openPage(`${origin}/proposals/${proposalId}?token=${server.token}`);

    await page.getByText("example/payments#7 by contributor").waitFor();
    await page.getByText("Is a pause needed?").first().waitFor();
    await expectValidPage(page);
    await page.getByRole("button", { name: "Resolve" }).first().click();
    await expect
      .poll(async () => (await person("proposal", { id: proposalId })).comments)
      .toMatchObject([{ resolved: true }]);
  });
});
