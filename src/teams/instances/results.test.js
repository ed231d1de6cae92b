import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PERSON, run } from "../../../test/support/cli.js";
import { repository, scratchFolder, testData } from "../../../test/support/folders.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { readInstanceFiles } from "./files.ts";

const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000).toISOString();
const common = {
  instance_ref: "state_instance.acme",
  checked_at: inMinutes(-10),
  stale_after: inMinutes(50),
};
const preflight = (more) => ({
  ...common,
  scope_key: "git",
  preflight_ref: "preflight.acme.git",
  status: "passed",
  ...more,
});
const freshness = (more) => ({
  ...common,
  scope_key: "git|remote_head",
  connector_ref: "connector.acme.git",
  status: "fresh",
  source_watermark: "head:1",
  watermark_basis: "remote_head",
  ...more,
});

/** Its pack has a git connector, which is a source only in `origin`. */
async function company() {
  const [origin, store] = [await openTestStore(), await openTestStore()];
  await origin.person("instance.init", { name: "acme" });
  await origin.person("source.add", { module: "git", place: repository({ "a.txt": "a" }).root });
  await store.person("instance.import", await origin.person("instance.capabilities"));
  async function take(values, who = store.person) {
    const folder = scratchFolder();
    writeFileSync(join(folder, "results.json"), `\uFEFF${JSON.stringify(values)}\r\n`);
    return who("instance.results", (await readInstanceFiles(folder, ["results.json"])).results);
  }
  return { ...store, origin, take };
}

test("imported results make a connector ready: the latest of a scope counts, and the worst scope", async () => {
  const { agent, take, origin } = await company();
  const statusAfter = async (...values) => {
    const [{ access_status, freshness_status }] = (await take(values)).readiness;
    return `${access_status} ${freshness_status}`;
  };
  const probe = freshness({ scope_key: "probe", watermark_basis: "probe_only", status: "unknown" });
  expect(await take([preflight(), freshness(), probe])).toMatchObject({ kept: 3, outdated: 0 });
  const { text } = await agent("instance.package");
  expect(text).toContain("connector.acme.git: ready (access passed, freshness fresh");
  expect(text).not.toContain("no source here");

  const earlier = { status: "failed", checked_at: inMinutes(-20) };
  expect(await statusAfter(preflight(earlier), freshness(earlier))).toBe("passed fresh");
  const lapsed = { checked_at: inMinutes(-5), stale_after: inMinutes(-1) };
  expect(await statusAfter(preflight(lapsed), freshness(lapsed))).toBe("expired stale");
  const other = { scope_key: "other", status: "failed" };
  expect(await statusAfter(preflight(other), freshness(other))).toBe("failed failed");

  const own = await take([preflight(), freshness()], origin.person);
  expect(own.readiness).toMatchObject([{ freshness_status: "unknown" }]);
});

test("a result that cannot be so, or is not this instance's, is refused with all beside it", async () => {
  const { agent, take } = await company();
  const behind = {
    latest_local_checkout_at: inMinutes(-30),
    latest_remote_head_at: inMinutes(-20),
  };
  for (const fault of [
    { instance_ref: "state_instance.other" },
    { connector_ref: "connector.acme.mail" },
    { checked_at: inMinutes(60) },
    { checked_at: "yesterday" },
    { watermark_basis: "probe_only" },
    { watermark_basis: "local_checkout", ...behind },
  ]) {
    expect(await refusal(take([preflight(), freshness(fault)]))).toBe("INVALID_INPUT");
  }
  expect(await refusal(take([preflight()], agent))).toBe("PERSON_REQUIRED");
  expect((await agent("instance.package")).text).toContain("access unproven");
});

test("the command takes a pack, and then several result files", async () => {
  const { origin, cwd } = await company();
  const { pack } = await origin.person("instance.capabilities");
  const spaced = preflight({ checked_at: common.checked_at.replace("T", " ") });
  for (const [name, value] of Object.entries({ pack, a: spaced, b: freshness() }))
    writeFileSync(join(cwd, name), JSON.stringify(value));
  const take = (...files) => run(cwd, ["instance", "import", ...files], { actor: PERSON });
  expect((await take("pack", "a")).stderr).toContain("imported alone");
  expect((await take("pack")).stdout).toContain("1 connector");
  expect((await take("a", "b")).stdout).toMatch(/Kept 2 results\.\s+connector.acme.git +ready/);
});

const examples = testData && join(testData, "state-system/examples");
test.skipIf(!examples)("State System's own result files are read", async () => {
  const names = ["preflight-result.json", "freshness-result.json"];
  expect((await readInstanceFiles(examples, names)).results).toMatchObject({
    preflights: [{ status: "passed" }],
    freshness: [{ status: "fresh" }],
  });
});
