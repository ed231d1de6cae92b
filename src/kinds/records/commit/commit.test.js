import { describe, expect, test } from "vitest";
import { AGENT } from "../../../../test/support/cli.js";
import {
  ACCEPT_ALL,
  memory,
  observation,
  openStateStore,
  patch,
  record,
} from "../../../../test/support/state.js";
import { refusal } from "../../../../test/support/store.js";

const LATE = { state_proposals: [patch({ status: "late" })] };
const ROLLUP = { rollup_requests: [{ state_object_id: "picture", reason: "The launch slipped" }] };
const action = (risk) => ({ summary: "Tell support", risk, approval_required: false });
const promotion = (fields) => ({
  source_memory_refs: ["memory.ops.dates"],
  target_state_object_id: "launch",
  rationale: "It held twice",
  proposed_state_patch: { goals: ["Check dates"] },
  evidence_refs: ["ref:late"],
  approval_required: false,
  ...fields,
});

async function withPacket(...policies) {
  const store = await openStateStore(...policies);
  return { ...store, packet: await store.packetFor("late") };
}

describe("a packet", () => {
  test("holds the trigger, its evidence and the candidates, and is rebuilt only once they change", async () => {
    const { packet, agent, commit } = await withPacket(ACCEPT_ALL);
    expect(packet).toMatchObject({
      id: "review_packet.late",
      trigger: { id: "trigger.late" },
      evidence_packet: { resolved_evidence: [{ ref: "ref:late", summary: "Now late" }] },
      state_context: { snapshots: [record("launch")] },
    });
    expect(await agent("packet", { trigger: "trigger.late" })).toEqual(packet);

    await commit("late", {
      ...LATE,
      memory_proposals: [memory("dates", { related_state_refs: ["launch"] })],
    });
    expect(await agent("packet", { trigger: "trigger.late" })).toMatchObject({
      id: "review_packet.late.2",
      journal_context: { recent_entries: [{ state_patch: { status: "late" } }] },
      memory_context: { entries: [{ id: "memory.ops.dates" }] },
    });
    expect(await agent("packet", { trigger: packet.id })).toEqual(packet);
  });

  test("is refused for a duplicate", async () => {
    const { observe, agent } = await withPacket();
    await observe(observation("late", { id: "source.again" }));
    await expect(agent("packet", { trigger: "source.again" })).rejects.toThrow(/duplicates event/);
  });
});

describe("a commit", () => {
  test("waits for a person by default, and is applied whole by their acceptance", async () => {
    const { commit, decide, read, person } = await withPacket();
    const waiting = await commit("late", {
      ...LATE,
      memory_proposals: [memory("dates")],
      action_proposals: [action("low")],
    });
    expect(waiting.commit).toMatchObject({
      status: "pending_approval",
      materialized_snapshot_refs: [],
    });
    expect((await read("launch")).status).toBe("active");
    expect(await refusal(read("memory.ops.dates"))).toBe("NOT_FOUND");

    expect((await decide(waiting)).versionIds).toHaveLength(3);
    expect((await read("launch")).status).toBe("late");
    expect((await read("action.late.1")).summary).toBe("Tell support");
    expect((await person("state.result", { id: "commit.late" })).commit).toMatchObject({
      status: "accepted",
      materialized_snapshot_refs: ["launch"],
      accepted_memory_entry_refs: ["memory.ops.dates"],
      pending_approvals: [],
    });
  });

  test("journals the real actor and time, and two proposals on one record in order", async () => {
    const { commit, person, read } = await withPacket(ACCEPT_ALL);
    const before = Date.now();
    await commit("late", {
      state_proposals: [patch({ status: "late", goals: ["Ship"] }), patch({ status: "later" })],
    });
    const [{ journal }] = (await person("state.history", { id: "launch" })).versions;
    expect(journal.map(({ id }) => id)).toEqual(["journal.launch.late", "journal.launch.late.2"]);
    expect(journal[0]).toMatchObject({ actor_ref: AGENT, approval_status: "not_required" });
    expect(Date.parse(journal[0].created_at)).toBeGreaterThanOrEqual(before);
    expect(await read("launch")).toMatchObject({
      status: "later",
      goals: ["Ship"],
      evidence_refs: ["journal.launch.late", "ref:late", "journal.launch.late.2"],
    });
  });

  test("never moves as_of backwards", async () => {
    const { load, packetFor, commit, read } = await openStateStore(ACCEPT_ALL);
    await load("record", record("launch", { as_of: "2999-01-01T00:00:00Z" }));
    await packetFor("late");
    await commit("late", LATE);
    expect(await read("launch")).toMatchObject({ status: "late", as_of: "2999-01-01T00:00:00Z" });
  });

  const also = (proposal) => ({ state_proposals: [...LATE.state_proposals, proposal] });
  test.each([
    ["an unknown record", also(patch({}, { target_state_object_id: "nope" })), /no record nope/],
    [
      "a record outside the packet",
      also(patch({}, { target_state_object_id: "picture" })),
      /did not show picture/,
    ],
    ["no evidence", also(patch({}, { evidence_refs: [] })), /no evidence/],
    ["unresolved evidence", also(patch({}, { evidence_refs: ["ref:made-up"] })), /ref:made-up/],
    ["protected fields", also(patch({ scope: "x", id: "y" })), /id, scope/],
    ["a patch that spoils the record", also(patch({ summary: 5 })), /invalid at summary/],
    [
      "an ungrounded memory",
      { memory_proposals: [memory("m", { evidence_refs: ["launch"] })] },
      /did not resolve: launch/,
    ],
    [
      "an ungrounded promotion",
      { promotion_proposals: [promotion({ evidence_refs: [] })] },
      /no evidence/,
    ],
    ["a forbidden action", { action_proposals: [action("forbidden")] }, /forbidden/],
    ["the decision reject", { decision: "reject" }, /decision is reject/],
  ])("is rejected whole for %s", async (_, fields, reason) => {
    const { commit, read, person } = await withPacket(ACCEPT_ALL);
    const { commit: result, proposalId } = await commit("late", { ...LATE, ...ROLLUP, ...fields });
    expect(result).toMatchObject({
      status: "rejected",
      queued_rollup_requests: [],
      materialized_snapshot_refs: [],
    });
    expect(result.rejected_proposals.map((each) => each.reason)).toEqual([
      expect.stringMatching(reason),
    ]);
    expect(proposalId).toBeNull();
    expect(await read("launch")).toEqual(record("launch"));
    expect((await person("state.triggers")).triggers).toEqual([]);
  });

  test("is rejected for a ref that its packet lists but never resolved", async () => {
    const { packet, load, commit } = await withPacket(ACCEPT_ALL);
    await load("packet", {
      ...packet,
      id: "review_packet.bare",
      evidence_packet: { ...packet.evidence_packet, resolved_evidence: [] },
    });
    expect((await commit("bare", LATE)).commit.rejected_proposals).toMatchObject([
      { unresolved_refs: ["ref:late"] },
    ]);
  });

  test("is rejected for each kind that its packet does not allow", async () => {
    const { packetFor, commit } = await openStateStore(ACCEPT_ALL);
    await packetFor("late", { allowedOutputs: ["no_op"] });
    const missing_evidence = [{ summary: "The date", needed_ref_or_source: "calendar" }];
    const { commit: result } = await commit("late", { ...LATE, ...ROLLUP, missing_evidence });
    expect(result.rejected_proposals.map(({ reason }) => /allow (\w+)/.exec(reason)[1])).toEqual([
      "state_proposal",
      "rollup_request",
      "missing_evidence",
    ]);
  });

  test.each([
    [{ action_proposals: [action("critical")] }, "INVALID_INPUT"],
    [{ memory_proposals: [memory("m", { confidence: 7 })] }, "INVALID_INPUT"],
    [{ review_packet_id: "review_packet.nope" }, "NOT_FOUND"],
  ])("stores nothing for %j", async (fields, code) => {
    const { commit, person } = await withPacket();
    const before = await person("status");
    expect(await refusal(commit("late", fields))).toBe(code);
    expect((await person("status")).eventCount).toBe(before.eventCount);
  });

  test("repeats safely, and refuses its id for other content", async () => {
    const { commit } = await withPacket(ACCEPT_ALL);
    const first = await commit("late", LATE);
    expect(await commit("late", LATE)).toEqual(first);
    expect(await refusal(commit("late", {}))).toBe("KEY_CONFLICT");
  });

  test("from an outdated packet does not overwrite what came since", async () => {
    const { packetFor, commit, read } = await withPacket(ACCEPT_ALL);
    await packetFor("done");
    await commit("done", {
      state_proposals: [patch({ status: "done" }, { evidence_refs: ["ref:done"] })],
    });
    expect(await refusal(commit("late", LATE))).toBe("STALE_BASE");
    expect((await read("launch")).status).toBe("done");
  });

  test("that changes nothing keeps its actions and what it missed", async () => {
    const { commit, read } = await withPacket(ACCEPT_ALL);
    const missing_evidence = [{ summary: "The date", needed_ref_or_source: "calendar" }];
    expect(
      await commit("late", { missing_evidence, action_proposals: [action("medium")] }),
    ).toMatchObject({ status: "no_op", missingEvidence: missing_evidence });
    expect((await read("action.late.1")).risk).toBe("medium");
  });

  test("retires the memory that it supersedes, and a promotion waits whatever the policy", async () => {
    const { commit, read, decide } = await withPacket(ACCEPT_ALL);
    const again = (id, fields) => commit("late", { id, ...fields });
    await again("first", { memory_proposals: [memory("old")] });
    await again("second", {
      memory_proposals: [memory("dates", { supersedes_ref: "memory.ops.old" })],
    });
    expect(await read("memory.ops.old")).toMatchObject({
      status: "superseded",
      superseded_by_ref: "memory.ops.dates",
    });

    const unseen = await again("third", {
      memory_proposals: [memory("dates", { content: "Other" })],
    });
    expect(unseen.status).toBe("pending_approval");
    const promoted = await again("fourth", { promotion_proposals: [promotion()] });
    expect(promoted.status).toBe("pending_approval");
    await decide(promoted);
    expect((await read("launch")).goals).toEqual(["Check dates"]);
    expect((await read("memory.ops.dates")).promotion_status).toBe("promoted");
  });
});

describe("a rollup request", () => {
  test("becomes a trigger for its record, held until its cause is accepted", async () => {
    const { commit, decide, person } = await withPacket();
    const waiting = await commit("late", { ...LATE, ...ROLLUP });
    const id = "trigger.rollup.late.1";
    expect((await person("state.show", { id: "picture" })).rollups).toMatchObject([
      { id, held: true },
    ]);
    expect((await person("state.review")).reviews).toEqual([]);

    await decide(waiting);
    expect(await person("packet", { trigger: id })).toMatchObject({
      state_context: { snapshots: [{ id: "picture" }] },
      evidence_packet: { resolved_evidence: [{ ref: "launch", status: "late" }] },
    });
    await commit("rollup.late.1", { decision: "no_op" });
    expect((await person("state.show", { id: "picture" })).rollups).toEqual([]);
  });

  test("is dropped with a rejected cause", async () => {
    const { commit, decide, person } = await withPacket();
    await decide(await commit("late", { ...LATE, ...ROLLUP }), "rejected");
    expect((await person("state.triggers")).triggers).toEqual([]);
    expect((await person("state.result", { id: "commit.late" })).status).toBe("rejected");
  });

  test("does not go round in a circle", async () => {
    const { commit, person } = await withPacket();
    await commit("late", ROLLUP);
    await person("packet", { trigger: "trigger.rollup.late.1" });
    await commit("rollup.late.1", ROLLUP);
    expect((await person("state.triggers")).triggers).toEqual([]);
  });
});
