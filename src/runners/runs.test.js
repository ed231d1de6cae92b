import { expect, onTestFinished, test, vi } from "vitest";
import { AGENT, PERSON } from "../../test/support/cli.js";
import { openRunStore, TASK } from "../../test/support/runs.js";
import { refusal } from "../../test/support/store.js";
import { fail } from "../base/errors.ts";
import { hashOf } from "../store/ledger/content.ts";
import { eventById } from "../store/views/events.ts";
import { runnerDeclared } from "./events.ts";
import { LEASE_MS } from "./lease.ts";
import { promptOf } from "./request.ts";
import { madeBy } from "./start.ts";

/** A task whose runner answers only when told to, and whose `finish` records one event. */
function slowTask(afterwards = () => {}) {
  let answer;
  const answered = new Promise((resolve) => {
    answer = () => resolve({ body: "late" });
  });
  const finish = async (action) => {
    const payload = { name: "made", kind: "fixture", remote: false, revision: "made" };
    const declaration = action.text("{}");
    const { id } = action.record(runnerDeclared, "made", { ...payload, declaration });
    afterwards();
    return { id };
  };
  return { answer, fixture: vi.fn(() => answered), finish };
}

const madeIn = async ({ person }) =>
  (await person("log", {})).events.filter(({ subject }) => subject === "made");

test("the fixture runner needs no set-up, and the run keeps what it was given", async () => {
  const { run, person } = await openRunStore();
  const ended = await run();
  expect(ended).toMatchObject({
    status: "succeeded",
    actor: PERSON,
    runner: { name: "fixture", kind: "fixture", remote: false },
    snapshot: { instructions: TASK.instructions, parts: TASK.parts },
    output: '{"body":"Friday"}',
  });
  expect(madeBy(ended)).toEqual({ body: "Friday" });
  expect((await person("verify")).problems).toEqual([]);
});

test("stored text is named, not copied, and a run reads on without it", async () => {
  const { run, cwd, workspace } = await openRunStore();
  const snapshotOf = async ({ snapshotId }) =>
    eventById(await workspace.db.refresh(), snapshotId).payload.snapshot;
  const first = await run();
  const ref = (await snapshotOf(first)).parts[0].text;
  const part = { role: "context", addedBy: "person", source: first.snapshotId };
  const second = await run("fixture", {
    parts: [
      { ...part, ref },
      { ...part, text: "A copy" },
    ],
  });
  const [named, copied] = (await snapshotOf(second)).parts;
  expect([named.text, second.snapshot.parts[0].text]).toEqual([ref, "Shorten it"]);
  expect(copied.madeFrom).toContain(ref);

  await workspace.ledger.log.dropContent([hashOf(ref)]);
  const reopened = await openRunStore(cwd);
  const { status, snapshot } = await reopened.person("run.show", { run: second.runId });
  expect([status, snapshot.parts[0].text]).toEqual(["succeeded", "[content missing]"]);
});

test("what a run makes comes from the runner", async () => {
  const store = await openRunStore();
  const task = slowTask();
  const run = await store.start("fixture", task);
  expect((await store.person("run.show", { run })).status).toBe("running");
  task.answer();
  const { made } = await store.ended(run);
  expect(await madeIn(store)).toMatchObject([{ id: made.id, actor: "agent:runner/fixture" }]);
});

test("a refusal by the task fails the run, keeps the answer and drops the task's events", async () => {
  const store = await openRunStore();
  const task = slowTask(() => fail("STALE_BASE", "It moved.", "Look again."));
  task.answer();
  const ended = await store.run("fixture", task);
  expect(ended).toMatchObject({ status: "failed", output: '{"body":"late"}' });
  expect(() => madeBy(ended)).toThrow(expect.objectContaining({ code: "STALE_BASE" }));
  expect(await madeIn(store)).toEqual([]);
});

test.each([[{ body: 1 }], [null], [{ body: "\ud800" }]])(
  "%j never reaches the task",
  async (bad) => {
    const { run } = await openRunStore();
    const finish = vi.fn();
    const ended = await run("fixture", { fixture: () => bad, finish });
    expect(ended).toMatchObject({ status: "invalid_output", output: JSON.stringify(bad) });
    expect(finish).not.toHaveBeenCalled();
  },
);

test("racing and later repeats of a request are one run", async () => {
  const first = await openRunStore();
  const second = await openRunStore(first.cwd);
  const task = slowTask();
  const start = (store) => store.start("fixture", task, { requestId: "once" });
  const ids = await Promise.all([first, second, first, second].map(start));
  task.answer();
  await Promise.all([first.ended(ids[0]), second.ended(ids[0])]);
  expect(new Set([...ids, await start(second)]).size).toBe(1);
  expect(task.fixture).toHaveBeenCalledOnce();
  expect(await madeIn(first)).toHaveLength(1);
});

test("an answer that comes after a cancel makes nothing", async () => {
  const store = await openRunStore();
  const task = slowTask();
  const run = await store.start("fixture", task);
  const cancelling = store.person("run.cancel", { run });
  await expect
    .poll(async () => (await store.person("run.show", { run })).status, { timeout: 20_000 })
    .toBe("cancelled");
  task.answer();
  await cancelling;
  expect(await madeIn(store)).toEqual([]);
});

test("a cancel leaves an ended run alone, and is an agent's only for its own runs", async () => {
  const { run, person, agent } = await openRunStore();
  const [theirs, own] = [await run(), await run("fixture", {}, { actor: AGENT })];
  expect((await person("run.cancel", { run: own.runId })).status).toBe("succeeded");
  expect(await refusal(agent("run.cancel", { run: own.runId }))).toBe("not refused");
  expect(await refusal(agent("run.cancel", { run: theirs.runId }))).toBe("PERSON_REQUIRED");
});

test("a living holder renews its lease", async () => {
  const store = await openRunStore();
  const task = slowTask();
  const run = await store.start("fixture", task);
  const acquire = vi.spyOn(store.workspace.ledger.log, "acquireLease");
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + LEASE_MS / 2);
  onTestFinished(() => clock.mockRestore());
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.now() + LEASE_MS / 2);
  await expect
    .poll(() => acquire.mock.settledResults[0]?.type, { timeout: 20_000 })
    .toBe("fulfilled");
  vi.setSystemTime(Date.now() + LEASE_MS - 1);
  expect((await store.person("run.show", { run })).status).toBe("running");
  task.answer();
  expect((await store.ended(run)).status).toBe("succeeded");
});

test("a run once seen as crashed stays so, even if its holder wakes", async () => {
  const store = await openRunStore();
  const task = slowTask();
  const run = await store.start("fixture", task);
  vi.setSystemTime(Date.now() + LEASE_MS + 1);
  onTestFinished(() => vi.useRealTimers());
  expect((await store.person("run.show", { run })).status).toBe("crashed");
  task.answer();
  expect((await store.ended(run)).status).toBe("crashed");
  expect(await madeIn(store)).toEqual([]);
});

test("runs are listed latest first, by subject and in pages", async () => {
  const { run, person } = await openRunStore();
  const about = (await run()).runId;
  const [older, , newer] = [
    await run("fixture", { about }),
    await run(),
    await run("fixture", { about }),
  ];
  const first = await person("run.list", { about, limit: 1 });
  const second = await person("run.list", { about, limit: 1, before: first.next });
  expect([...first.runs, ...second.runs].map(({ runId }) => runId)).toEqual([
    newer.runId,
    older.runId,
  ]);
  expect(second.next).toBeNull();
});

test("a part cannot close its own element in the prompt", () => {
  const promptFor = (text) => promptOf({ ...TASK, parts: [{ role: "note", text }] }).prompt;
  const closing = promptFor("").split("\n").at(-1);
  expect(promptFor(closing).split("\n").at(-1)).not.toBe(closing);
});
