import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { as, PERSON } from "../../../test/support/cli.js";
import { fact, record } from "../../../test/support/context.js";
import { scratchFolder, testData } from "../../../test/support/folders.js";
import { refusal } from "../../../test/support/store.js";
import { catalogue } from "../../doors/operations/catalogue.ts";
import { runTrace } from "./trace.ts";

const run = (cwd, input) => runTrace(cwd, input, async () => catalogue);
const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));
const pick = (value, ...fields) => Object.fromEntries(fields.map((field) => [field, value[field]]));

const shared = testData && join(testData, "state-system/traces");

/** The outcome in the terms of `expected.json`. */
function asExpected({
  ingest,
  commit,
  state,
  memory,
  deliveries,
  activation,
  response,
  package: built,
}) {
  const delivered = (entries = []) =>
    entries.map((entry) => ({
      ...pick(entry, "source_event_id", "summary"),
      relevance_tier: entry.persona_route.relevance_tier,
    }));
  const byId = (valueOf) => Object.fromEntries(state.map((each) => [each.id, valueOf(each)]));
  return {
    ingest: ingest && {
      created: ingest.created,
      duplicate_reason: ingest.duplicateReason,
      watermark_status: ingest.watermarkStatus,
    },
    commit_status: commit?.status ?? null,
    pending_approvals: (commit?.pending_approvals ?? []).map((each) =>
      pick(each, "proposal_type", "target_ref", "summary"),
    ),
    rejected: (commit?.rejected_proposals ?? []).map((each) =>
      pick(each, "proposal_type", "target_ref", "unresolved_refs"),
    ),
    queued_rollups: (commit?.queued_rollup_requests ?? []).map((each) => each.state_object_id),
    changed_state: commit?.materialized_snapshot_refs ?? [],
    state: byId(({ as_of, latest_journal_entry_id, evidence_refs, ...rest }) => rest),
    state_evidence: byId(({ evidence_refs }) =>
      evidence_refs.filter((ref) => !commit?.accepted_journal_entry_refs.includes(ref)),
    ),
    memory: memory.map((each) =>
      pick(each, "agent_ref", "memory_key", "layer", "summary", "confidence", "promotion_status"),
    ),
    deliveries: {
      "persona.alex": delivered(deliveries["persona.alex"]),
      "persona.maya": delivered(deliveries["persona.maya"]),
    },
    package: built && {
      persona_ref: built.persona_context.persona_ref,
      changes: delivered(built.recent_change_context.entries),
      excluded_count: built.excluded_context_summary.length,
      ...pick(built.freshness, "requires_refresh_before_external_action"),
    },
    activation: activation && {
      ...pick(
        activation,
        "package_id",
        "consumer_ref",
        "allowed_action_refs",
        "prohibited_action_refs",
      ),
      ...pick(
        activation.freshness,
        "stale_at_activation",
        "requires_refresh_before_external_action",
      ),
      ...pick(activation.capture_policy, "response_becomes_truth", "next_review_required"),
    },
    response: response && {
      ...pick(response, "package_id", "consumer_ref", "status"),
      linked_to_activation: "activation_id" in response,
    },
  };
}

describe.skipIf(!shared)("State System's traces", () => {
  it.each(shared ? readdirSync(shared) : ["all"])("%s gives its expected result", async (name) => {
    const folder = join(shared, name);
    const expected = readJson(join(folder, "expected.json"));
    const outcome = await run(scratchFolder(), { manifest: join(folder, "trace.json") });
    expect(asExpected(outcome)).toEqual({
      ...expected,
      rejected: expected.rejected.map(({ reason, ...rest }) => rest),
    });
  });

  it("gives the very same in State System's own layout", async () => {
    const folder = join(shared, "linear-deal-won");
    const outcome = await run(scratchFolder(), { manifest: join(folder, "trace.json") });
    const root = scratchFolder();
    cpSync(folder, join(root, "examples"), { recursive: true });
    mkdirSync(join(root, "examples/traces"));
    const manifest = join(root, "examples/traces/trace.json");
    const fromRoot = (key, value) => (key.endsWith("path") ? `examples/${value}` : value);
    writeFileSync(manifest, JSON.stringify(readJson(join(folder, "trace.json")), fromRoot));
    expect(await run(root, { manifest })).toEqual(outcome);
    expect(await run(scratchFolder(), { manifest, root })).toEqual(outcome);
  });

  it("fails on a commit that is not as expected, and leaves the named store empty", async () => {
    const root = scratchFolder();
    cpSync(join(shared, "maya-campaign-audience"), root, { recursive: true });
    const given = readJson(join(root, "trace.json"));
    const wrong = { ...given, commit: { ...given.commit, expected_status: "accepted" } };
    writeFileSync(join(root, "wrong.json"), JSON.stringify(wrong));
    expect(await refusal(run(root, { manifest: "wrong.json", store: "kept" }))).toBe(
      "TRACE_MISMATCH",
    );
    expect((await run(root, { manifest: "trace.json", store: "kept" })).commitStatus).toBe(
      "rejected",
    );
  });
});

describe("a manifest", () => {
  function folderWith(path = "launch.json", more = {}) {
    const outer = scratchFolder();
    const folder = join(outer, "trace");
    mkdirSync(folder);
    const seed_records = [
      { collection: "state", path },
      { collection: "memory", path: "fact.json" },
    ];
    const manifest = {
      id: "t",
      title: "T",
      created_at: "2026-03-02T09:00:00Z",
      seed_records,
      ...more,
    };
    for (const place of [outer, folder])
      writeFileSync(join(place, "launch.json"), JSON.stringify(record("launch", "June")));
    writeFileSync(join(folder, "fact.json"), JSON.stringify(fact("one", "One")));
    symlinkSync(join(outer, "launch.json"), join(folder, "link.json"));
    writeFileSync(
      join(folder, "trace.json"),
      `\ufeff${JSON.stringify(manifest, null, 1).replaceAll("\n", "\r\n")}`,
    );
    return folder;
  }
  const manifest = "trace.json";

  it.each(["../launch.json", "..\\launch.json", "link.json", "/launch.json", "C:\\launch.json"])(
    "cannot leave its root by %s",
    async (path) => {
      await expect(run(folderWith(path), { manifest })).rejects.toThrow(/stays inside/);
    },
  );

  it("reaches a wider root when one is named", async () => {
    const { state } = await run(folderWith("../launch.json"), { manifest, root: ".." });
    expect(state).toMatchObject([{ id: "launch" }]);
  });

  it("is refused with the file or step at fault", async () => {
    await expect(run(folderWith("gone.json"), { manifest })).rejects.toThrow(/gone\.json/);
    await expect(run(folderWith("fact.json"), { manifest })).rejects.toThrow(/fact\.json/);
    await expect(
      run(folderWith("launch.json", { render_activation: {} }), { manifest }),
    ).rejects.toThrow(/no activation/);
  });

  it("never runs in the user's ledger, or in a store that holds events", async () => {
    const folder = folderWith();
    const person = as(folder, PERSON, { env: { COUNTERSIGN_STORE: "mine" } });
    expect(await person("trace", "run", manifest)).toMatchObject({ exit: 0, commitStatus: null });
    expect(["mine", ".countersign"].filter((name) => existsSync(join(folder, name)))).toEqual([]);
    expect(await refusal(run(folder, { manifest, store: ".countersign/data" }))).toBe(
      "INVALID_INPUT",
    );

    const { eventSetHash } = await person("trace", "run", manifest, "--store", "kept");
    expect(await refusal(run(folder, { manifest, store: "kept" }))).toBe("INVALID_INPUT");
    expect(await person("status", "--store", "kept")).toMatchObject({ eventSetHash });
  });
});
