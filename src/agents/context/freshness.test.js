import { renameSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { record, seed } from "../../../test/support/context.js";
import { repository } from "../../../test/support/folders.js";
import { openTestStore } from "../../../test/support/store.js";

const MINUTE_MS = 60_000;

async function withSource() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const [repo, store] = [repository({ "a.txt": "a" }), await openTestStore()];
  await store.person("source.add", { module: "git", place: repo.root, staleAfterSeconds: 600 });
  const later = (minutes) => vi.setSystemTime(Date.now() + minutes * MINUTE_MS);
  return { ...store, repo, later };
}

test("every package and brief says how each source stands, and never where it is", async () => {
  const { agent, workspace, repo, later } = await withSource();
  await seed(workspace, "record", [record("launch", "Launch is in June")]);
  async function expectCaveat(pattern, needsRefresh) {
    const [{ text, package: given }, brief] = [await agent("context"), await agent("brief")];
    expect(text).toMatch(pattern);
    if (needsRefresh) expect(brief.caveats[0]).toMatch(pattern);
    else expect(brief).toMatchObject({ caveats: [], fresh_sources: ["git"] });
    expect(given.freshness.requires_refresh_before_external_action).toBe(needsRefresh);
    expect(JSON.stringify(given.freshness)).not.toContain(repo.root);
  }
  await expectCaveat(/Source git is UNKNOWN: never pulled\. Pull it before/, true);
  await agent("source.pull");
  await expectCaveat(/Source git is fresh: checked at \S+, stale after \S+, watermark /, false);
  later(11);
  await expectCaveat(/Source git is STALE: checked at/, true);
  expect((await agent("context", { budget: 80 })).text).toContain("Source git is STALE.");
  renameSync(repo.root, `${repo.root}-moved`);
  await agent("source.pull");
  await expectCaveat(/Source git has FAILED: checked at/, true);
});

test("a pull that finds nothing makes no new package, until the times that it tells have passed", async () => {
  const { agent, later } = await withSource();
  async function packageAfter(minutes) {
    later(minutes);
    await agent("source.pull");
    return (await agent("context")).packageId;
  }
  const first = await packageAfter(0);
  expect(await packageAfter(6)).toBe(first);
  const second = await packageAfter(6);
  expect(second).not.toBe(first);

  later(11);
  const stale = (await agent("context")).packageId;
  later(1);
  expect(stale).not.toBe(second);
  expect((await agent("context")).packageId).toBe(stale);
});
