import { expect, test } from "vitest";
import { AGENT } from "../../../test/support/cli.js";
import { ACCEPT_ALL, governance, openStateStore, patch } from "../../../test/support/state.js";
import { refusal } from "../../../test/support/store.js";

const LATE = { state_proposals: [patch({ status: "late" })] };
const rule = (conditions) => ({ id: "narrow", accept: [{ kind: "state", ...conditions }] });
const acting = (risk, payload) => ({
  action_proposals: [{ summary: "Post it", risk, approval_required: false, payload }],
});
const publishing = governance({ applies_to: ["publication"], controlled_action: "publish" });
const onlyFor = (actor) =>
  governance({ approval: { required: false, reason: "Owners only" }, allowed_actor_refs: [actor] });

async function committed(policies, fields = LATE) {
  const store = await openStateStore(...policies);
  await store.packetFor("late");
  return { ...store, result: await store.commit("late", fields) };
}

test.each([
  [
    "a rule whose conditions hold",
    [rule({ actors: [AGENT], families: ["work"], update_classes: ["direct"] })],
    LATE,
    "accepted",
  ],
  ["a rule for another actor", [rule({ actors: ["agent:other"] })], LATE, "pending_approval"],
  ["a rule for another family", [rule({ families: ["operating"] })], LATE, "pending_approval"],
  ["a rule for another class", [rule({ update_classes: ["rollup"] })], LATE, "pending_approval"],
  [
    "a rule for only part of the output",
    [rule()],
    { ...LATE, ...acting("low") },
    "pending_approval",
  ],
  [
    "the model's own flag",
    [ACCEPT_ALL],
    { state_proposals: [patch({}, { approval_required: true })] },
    "pending_approval",
  ],
  ["a high risk", [ACCEPT_ALL], acting("high"), "pending_approval"],
  [
    "governance of the record's scope",
    [ACCEPT_ALL, governance({ scope: "team" })],
    LATE,
    "pending_approval",
  ],
  ["governance of another scope", [ACCEPT_ALL, governance({ scope: "tea" })], LATE, "accepted"],
  [
    "governance that rejects",
    [ACCEPT_ALL, governance({ blocked_effect: "rejected" })],
    LATE,
    "rejected",
  ],
  ["governance that names the actor", [ACCEPT_ALL, onlyFor(AGENT)], LATE, "accepted"],
  [
    "governance that names another actor",
    [ACCEPT_ALL, onlyFor("agent:other")],
    LATE,
    "pending_approval",
  ],
  [
    "a controlled action called low risk",
    [ACCEPT_ALL, publishing],
    acting("low", { controlled_action: "publish" }),
    "pending_approval",
  ],
])("under %s", async (_, policies, fields, status) => {
  expect((await committed(policies, fields)).result.status).toBe(status);
});

test("a policy's decision names the revision of it that decided, which stays readable", async () => {
  const { result, person, load, read } = await committed([ACCEPT_ALL]);
  const { versionId } = await person("state.show", { id: "open" });
  await load("policy", { id: "open", accept: [] });
  expect((await person("proposal", { id: result.proposalId })).decisions).toMatchObject([
    { actor: "policy:open", value: "accepted", policy: versionId },
  ]);
  expect(await read("open", versionId)).toMatchObject(ACCEPT_ALL);
});

test("governance is checked again on approval", async () => {
  const { result, load, decide, person } = await committed([]);
  await load("policy", governance({ risk: "forbidden" }));
  await expect(decide(result)).rejects.toThrow("Policy careful forbids this.");
  await load("policy", governance({ approver_refs: ["person:owner@example.com"] }));
  await expect(decide(result)).rejects.toThrow("person:owner@example.com");
  await person("state.remove", { collection: "policy", id: "careful" });
  expect((await decide(result)).status).toBe("accepted");
});

test("no policy accepts a change that cites nothing", async () => {
  const { agent } = await openStateStore(ACCEPT_ALL);
  const propose = (status, evidence) =>
    agent("state.propose", { id: "launch", set: { status }, evidence });
  expect((await propose("late", [])).status).toBe("open");
  expect((await propose("later", ["picture"])).status).toBe("accepted");
});

test("only a person changes a policy, and a misspelt condition is refused", async () => {
  const { agent, load } = await openStateStore(ACCEPT_ALL);
  const items = [{ collection: "policy", value: rule() }];
  expect(await refusal(agent("state.import", { items }))).toBe("PERSON_REQUIRED");
  expect(await refusal(agent("state.remove", { collection: "policy", id: "open" }))).toBe(
    "PERSON_REQUIRED",
  );
  expect(await refusal(load("policy", rule({ family: ["work"] })))).toBe("INVALID_INPUT");
});

const requiring = (evidence_requirements, blocked_effect = "pending_approval") =>
  governance({ approval: { required: false, reason: "" }, evidence_requirements, blocked_effect });

test.each([
  ["a ref that is cited", requiring(["ref:"], "rejected"), "accepted"],
  ["a ref that is not", requiring(["github:"]), "pending_approval"],
  ["a ref that is not, on pain of rejection", requiring(["github:"], "rejected"), "rejected"],
  ["what only a person can judge", requiring(["A signed order"], "rejected"), "pending_approval"],
])("a policy requires as evidence %s", async (_, policy, status) => {
  expect((await committed([ACCEPT_ALL, policy])).result.status).toBe(status);
});

test("required evidence is missing where none is cited, and is shown to whoever decides", async () => {
  const { agent, person } = await committed([requiring(["A signed order"], "rejected")]);
  const change = { id: "launch", set: { status: "sold" } };
  await expect(agent("state.propose", change)).rejects.toThrow("evidence: A signed order");
  const { proposalId } = await agent("state.propose", { ...change, evidence: ["ref:late"] });
  const [{ description }] = (await person("proposal", { id: proposalId })).revisions;
  expect(description).toBe("Policy careful requires this evidence: A signed order");
});
