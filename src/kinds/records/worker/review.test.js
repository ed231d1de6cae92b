import { expect, test, vi } from "vitest";
import { modelServer, wire } from "../../../../test/support/model-server.js";
import { skipBackoffs } from "../../../../test/support/pauses.js";
import {
  ACCEPT_ALL,
  observation,
  openStateStore,
  output,
  patch,
} from "../../../../test/support/state.js";
import { refusal } from "../../../../test/support/store.js";
import { REVIEW_LEASE } from "./review.ts";

const NO_OP = JSON.stringify(output("any", { decision: "no_op" }));

async function openReviews(...policies) {
  const store = await openStateStore(...policies);
  return {
    ...store,
    async addRunner(name, answer, { kind = "openai-compatible", ...more } = {}) {
      const { url, requests } = await modelServer((response) =>
        response.end(wire[kind].stream(answer).join("")),
      );
      await store.person("runner.add", { name, kind, url, model: "small", ...more });
      return requests;
    },
    reviewed: async (input, caller) =>
      (await store.agent("state.review", input, caller)).reviews.map(
        ({ triggerId, status }) => `${triggerId} ${status}`,
      ),
    runCount: async () => (await store.person("run.list")).runs.length,
  };
}

test("each trigger is reviewed once, in order, and a duplicate never", async () => {
  const { observe, reviewed, read, person } = await openReviews(ACCEPT_ALL);
  await observe(
    observation("late"),
    observation("late", { id: "source.again" }),
    observation("done"),
  );
  expect(await reviewed()).toEqual(["trigger.late accepted", "trigger.done accepted"]);
  expect(await reviewed()).toEqual([]);
  expect((await read("launch")).status).toBe("done");
  const [{ evidence }] = (await person("state.history", { id: "launch" })).versions;
  expect(evidence.map(({ type }) => type)).toEqual([
    "source.observed",
    "packet.built",
    "run.started",
  ]);
});

test.each(Object.keys(wire))("a model behind %s need say only what it concludes", async (kind) => {
  vi.stubEnv("ANTHROPIC_API_KEY", "made-up-key-0123456789");
  const { observe, agent, addRunner, person, decide, read } = await openReviews();
  const next_actions = [{ id: "call", summary: "Call", owner_ref: "ops", status: "proposed" }];
  const answer = {
    decision: "propose_updates",
    state_proposals: [patch({ status: "late", next_actions })],
    review_signal: { summary: "The launch is late", created_at: "just now" },
  };
  const requests = await addRunner("model", JSON.stringify(answer), { kind });
  await observe(observation("late"));
  const [{ proposalId }] = (await agent("state.review", { runner: "model" })).reviews;

  const sent = JSON.stringify(requests[0].body);
  expect(sent).toMatch(/waiting_on_external.*Now late/);
  expect(sent).not.toContain('"additionalProperties":false');
  const changes = await person("state.changes", { proposal: proposalId });
  expect(changes).toMatchObject({ title: "The launch is late", status: "open" });
  await decide(changes);
  expect(await read("launch")).toMatchObject({ status: "late", next_actions });
});

test("what the fixture runner could make nothing of still waits for a real one", async () => {
  const { observe, reviewed, addRunner } = await openReviews();
  await addRunner("quiet", NO_OP);
  await observe(observation("note", { change: { kind: "comment" } }));
  expect(await reviewed()).toEqual(["trigger.note no_op"]);
  expect(await reviewed()).toEqual([]);
  expect(await reviewed({ runner: "quiet" })).toEqual(["trigger.note no_op"]);
  expect(await reviewed({ runner: "quiet" })).toEqual([]);
});

test("a worker takes triggers as they come, alone, until it is stopped", async () => {
  const { observe, reviewed, person } = await openReviews();
  const stop = new AbortController();
  const worker = reviewed({ watch: true }, { signal: stop.signal });
  for (const [index, name] of ["late", "done"].entries()) {
    await observe(observation(name));
    await vi.waitUntil(async () => (await person("inbox")).items.length > index, 20_000);
  }
  expect(await refusal(reviewed())).toBe("REVIEW_RUNNING");
  stop.abort();
  expect(await worker).toEqual(["trigger.late pending_approval", "trigger.done pending_approval"]);
  expect(await reviewed()).toEqual([]);
});

test("a worker whose lease has passed to another sends nothing more", async () => {
  const { observe, reviewed, person, workspace, runCount } = await openReviews();
  const { log } = workspace.ledger;
  const acquire = vi.spyOn(log, "acquireLease");
  await observe(observation("late"));
  const worker = refusal(reviewed({ watch: true }));
  await vi.waitUntil(async () => (await person("inbox")).items.length > 0, 20_000);
  await vi.waitUntil(async () => {
    await log.acquireLease(REVIEW_LEASE, acquire.mock.calls[0][1], -1);
    return log.acquireLease(REVIEW_LEASE, "another", 60_000);
  });
  await observe(observation("done"));
  expect(await worker).toBe("LEASE_LOST");
  expect(await runCount()).toBe(1);
});

test("a failing runner ends the worker, and the next start tries the untried first", async () => {
  const { observe, agent, reviewed, addRunner, runCount } = await openReviews();
  await addRunner("flaky", "not JSON");
  const backoffs = skipBackoffs();
  await observe(...["a", "b", "c", "d"].map((name) => observation(name)));
  expect((await agent("state.review", { runner: "flaky", watch: true })).gaveUp).toBe(true);
  expect([await runCount(), backoffs]).toEqual([3, [500, 1000]]);

  await addRunner("flaky", NO_OP);
  expect(await reviewed({ runner: "flaky" })).toEqual(
    ["d", "a", "b", "c"].map((name) => `trigger.${name} no_op`),
  );
});

test("a remote runner gets only the sources that a person chose for it", async () => {
  const { observe, agent, reviewed, addRunner, load, runCount } = await openReviews({
    id: "other",
    send: [{ runner: "near", sources: ["mail", "tracker"] }],
  });
  await addRunner("far", NO_OP, { remote: true });
  await observe(observation("late"), observation("private", { source_system: "mail" }));
  expect((await agent("state.review", { runner: "far" })).withheld).toEqual({
    tracker: 1,
    mail: 1,
  });
  expect(await runCount()).toBe(0);

  await load("policy", { id: "far", send: [{ runner: "far", sources: ["tracker"] }] });
  expect(await reviewed({ runner: "far" })).toEqual(["trigger.late no_op"]);
  expect(await refusal(reviewed({ runner: "far", trigger: "trigger.private" }))).toBe(
    "REFUSED_BY_POLICY",
  );
});
