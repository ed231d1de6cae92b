import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { repository, scratchFolder, testData } from "../../../test/support/folders.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { pressureRegistry } from "./pressure.ts";
import { capabilityPack } from "./schema/capability-pack.ts";
import { federationPack, federationRegistry } from "./schema/federation-pack.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

async function company() {
  const [repo, store] = [repository({ "a.txt": "a" }), await openTestStore()];
  await store.person("instance.init", { name: "Acme", kind: "company" });
  await store.person("source.add", { module: "git", place: repo.root });
  return { ...store, repo };
}

function questionsFile(...cases) {
  const file = join(scratchFolder(), "questions.json");
  const common = { status: "ready", package_id: "instance_agent_package.acme.agent" };
  const entries = cases.map((each, index) => ({
    id: `package_pressure_question.${index}`,
    question: "Can it be answered?",
    ...common,
    ...each,
  }));
  writeFileSync(file, JSON.stringify(entries));
  return file;
}

test("init needs no input, keeps what it is not given, and is a person's act", async () => {
  const { agent, person } = await openTestStore();
  expect(await refusal(agent("instance.package"))).toBe("NO_INSTANCE");
  expect(await refusal(agent("instance.init"))).toBe("PERSON_REQUIRED");
  const first = await person("instance.init", { kind: "personal" });
  expect(first.instance).toMatchObject({
    instance_ref: expect.stringMatching(/^state_instance\.folder-/),
    entity_kind: "person",
    sensitivity_default: "private",
  });
  expect(await person("instance.init")).toEqual(first);
  const second = await person("instance.init", { governance: ["policy.mail"] });
  expect(second.instance).toMatchObject({ kind: "personal", governance_refs: ["policy.mail"] });
  expect(await agent("status")).toMatchObject({ eventCount: 2 });
  await person("source.add", { module: "files" });
  expect((await agent("instance.package")).text).not.toContain("not meant for");
});

test("a declaration from an untrusted key does not count, and two heads compete", async () => {
  const [here, there, bundle] = [await openTestStore(), await openTestStore(), scratchFolder()];
  await here.person("instance.init", { name: "here" });
  vi.stubEnv("COUNTERSIGN_HOME", scratchFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  await there.as("person:stranger@example.com")("instance.init", { name: "stranger" });
  vi.unstubAllEnvs();
  const bringOver = async (store) => {
    await store.person("sync", { remote: bundle });
    await here.person("sync", { remote: bundle });
    return here.agent("instance.show");
  };
  expect(await bringOver(there)).toMatchObject({
    instance: { display_name: "here" },
    disputed: false,
  });

  const own = await openTestStore();
  await own.person("instance.init", { name: "laptop" });
  expect(await bringOver(own)).toMatchObject({ disputed: true });
  expect(await here.person("instance.init", { name: "here" })).toMatchObject({ disputed: false });
});

test("readiness follows the source through preflight, pull, time and failure", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const { agent, repo } = await company();
  async function standing() {
    const { text, package: given } = await agent("instance.package");
    const [source] = given.source_context.source_readiness;
    for (const gap of source.gap_refs) expect(text).toContain(gap);
    const reasons = source.gap_refs.map((ref) =>
      ref.replace("gap.state_instance.acme.connector.acme.git.", ""),
    );
    return [source.understanding_status, ...reasons].join(" ");
  }
  expect(await standing()).toBe("searchable_access_unproven access_unproven freshness_unknown");
  await agent("source.preflight");
  expect(await standing()).toBe("usable_with_freshness_gap freshness_unknown");
  await agent("source.pull");
  expect(await standing()).toBe("ready");
  vi.setSystemTime(Date.now() + 2 * DAY_MS);
  expect(await standing()).toBe("searchable_access_unproven access_expired freshness_stale");
  renameSync(repo.root, `${repo.root}-moved`);
  await agent("source.pull");
  expect(await standing()).toBe("searchable_access_unproven access_failed freshness_failed");
});

test("the pack that follows from the sources can be recorded, and lists each once", async () => {
  const { person } = await company();
  const { pack } = await person("instance.capabilities");
  expect(pack.source_connectors).toMatchObject([{ id: "connector.acme.git" }]);
  pack.index_manifests[0].status = "planned";
  expect(await person("instance.import", { pack })).toEqual({ pack });
  const { source_context } = (await person("instance.package")).package;
  expect(source_context.source_readiness).toMatchObject([{ understanding_status: "planned" }]);
  const foreign = { ...pack, instance_ref: "state_instance.other" };
  expect(await refusal(person("instance.import", { pack: foreign }))).toBe("INVALID_INPUT");
});

test("pressure questions pass on what a package holds, and name each thing that it lacks", async () => {
  const { agent, person } = await company();
  const remote = { instance: "hq", address: (await openTestStore()).cwd };
  await person("federation.add", { ...remote, route: "plans" });
  await person("federation.add", { ...remote, route: "prices", copies: true });
  const pack = "instance_federation_pack.acme_to_hq";
  const status = (freshness_status) => ({ connector_ref: "connector.acme.git", freshness_status });
  const heldAndLacked = {
    required_route_ids: ["question_route.acme.git.changes", "question_route.none"],
    required_source_coverage_refs: ["coverage.acme.git", "coverage.none"],
    required_tool_refs: ["tool.countersign.search", "tool.none"],
    required_tool_action_refs: ["tool_action.git.pull", "tool_action.none"],
    required_source_gap_refs: ["gap.state_instance.acme.connector.acme.git.access_unproven", "gap"],
    required_federation_pack_ids: [`${pack}.plans`, `${pack}.none`],
    required_remote_instance_refs: ["state_instance.hq", "state_instance.none"],
    materialization_false_for_pack_ids: [`${pack}.plans`, `${pack}.prices`],
    required_answer_policy_flags: ["requires_evidence_refs", "requires_nothing"],
    required_open_question_fragments: ["connector.acme.git", "connector.none"],
    required_source_status: [status("unknown"), status("fresh")],
  };
  const each = (index) =>
    Object.entries(heldAndLacked).map(([name, refs]) => [name, [refs[index]]]);
  const file = questionsFile(
    { assertions: Object.fromEntries(each(0)) },
    { assertions: Object.fromEntries(each(1)) },
    { assertions: { required_routes: [] } },
    { assertions: {}, package_id: "instance_agent_package.acme.nobody" },
    { assertions: Object.fromEntries(each(1)), status: "planned" },
  );
  const { ok, cases } = await agent("context.test", { file });
  expect(ok).toBe(false);
  expect(cases.map(({ status, missing }) => [status, missing.length])).toEqual([
    ["passed", 0],
    ["failed", 11],
    ["failed", 1],
    ["failed", 1],
    ["skipped", 0],
  ]);
  expect(cases[1].missing).toContain(
    "freshness_status fresh on connector.acme.git, which has unknown",
  );
  expect((await agent("context.test", { file, planned: true })).cases[4].status).toBe("failed");

  expect((await agent("context.test")).ok).toBe(false);
  await agent("source.pull");
  expect((await agent("context.test")).ok).toBe(true);
});

describe.skipIf(!testData)("State System's examples", () => {
  const pathOf = (name) => join(testData, "state-system/examples", `${name}.json`);
  const example = (name) => JSON.parse(readFileSync(pathOf(name), "utf8"));

  test.each([
    ["capability-pack", capabilityPack],
    ["federation-pack", federationRegistry],
    ["pressure-questions", pressureRegistry],
  ])("%s is taken as it is", (name, schema) => {
    expect(schema.parse(example(name))).toEqual(example(name));
  });

  test("what is made here fits State System's own schemas", async () => {
    const { person } = await company();
    await person("source.pull");
    await person("federation.add", {
      instance: "hq",
      address: (await openTestStore()).cwd,
      route: "plans",
    });
    const { package: given } = await person("instance.package");
    const made = {
      "state-instance": (await person("instance.show")).instance,
      "instance-capability-pack": (await person("instance.capabilities")).pack,
      "instance-agent-package": given,
      "instance-federation-pack": { ...example("federation-pack"), packs: given.federation_packs },
    };
    for (const [name, value] of Object.entries(made)) {
      const file = join(testData, "state-system/schemas", `${name}.schema.json`);
      const schema = z.fromJSONSchema(JSON.parse(readFileSync(file, "utf8")));
      expect(schema.safeParse(value).error, name).toBeUndefined();
      expect(schema.safeParse({ ...value, id: undefined }).success, name).toBe(false);
    }
  });

  test("a capability pack makes the instance, and proves no access", async () => {
    const { agent, person } = await openTestStore();
    await person("instance.import", { pack: example("capability-pack") });
    const { package: given } = await agent("instance.package", { agent: "Iris" });
    expect(given.source_context.source_readiness.map((each) => each.access_status)).toEqual(
      Array(3).fill("unproven"),
    );
    const { cases } = await agent("context.test", { file: pathOf("pressure-questions") });
    expect(cases.map(({ status }) => status)).toEqual(["failed", "skipped"]);
    expect(cases[0].missing).toContain("the source connector.sampleco.linear");
  });

  test("a planned federation pack is a gap, and one that would copy raw data is refused", async () => {
    const { agent, person } = await openTestStore();
    const { packs } = example("federation-pack");
    await person("instance.init", { name: "bystander" });
    expect(await refusal(person("federation.import", { packs }))).toBe("INVALID_INPUT");
    await person("instance.init", { name: "portfolio.synthetic" });
    await person("federation.import", { packs });
    const { gaps } = await agent("federation.ask", { route: packs[0].route_refs[0] });
    expect(gaps).toMatchObject([{ reason: "planned" }, { reason: "planned" }]);
    expect((await agent("instance.package")).package.source_context.source_gap_refs).toEqual(
      expect.arrayContaining(packs[0].freshness_policy.gap_refs),
    );

    const [{ invariant, materialization_policy: policy }] = packs;
    const raw = { local_materialization: true, allowed_artifact_types: ["raw_corpus"] };
    for (const change of [
      { invariant: { ...invariant, pack_does_not_copy_raw_remote_data: false } },
      { materialization_policy: { ...policy, ...raw } },
    ]) {
      expect(federationPack.safeParse({ ...packs[0], ...change }).success).toBe(false);
    }
  });
});
