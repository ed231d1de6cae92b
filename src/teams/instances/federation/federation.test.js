import { once } from "node:events";
import { readdirSync, renameSync } from "node:fs";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { record, seed } from "../../../../test/support/context.js";
import { repository, scratchFolder } from "../../../../test/support/folders.js";
import { freePort } from "../../../../test/support/ports.js";
import { filesUnder } from "../../../../test/support/replicas.js";
import { openTestStore, refusal } from "../../../../test/support/store.js";
import { startSharedServer } from "../../../doors/http/shared-server.ts";
import { expiryOf } from "./ask.ts";

const route = "projects";

async function instance(
  name,
  kind = "company",
  records = [record(`${name}.plan`, `${name} plans`)],
) {
  const store = await openTestStore();
  await store.person("instance.init", { name, kind });
  await seed(store.workspace, "record", records);
  return { ...store, name };
}

/** How `asker` finds the instance. */
const ways = {
  "a local store": async (remote) => ({ address: remote.cwd }),
  async "a server"({ workspace, person }, asker) {
    const { token } = await person("token.create", { actor: `agent:${asker}`, role: "federation" });
    const serving = { host: "127.0.0.1", port: 0, requestsPerMinute: 6_000, log() {} };
    const { url, close } = await startSharedServer(workspace, serving);
    onTestFinished(close);
    return { address: url, token };
  },
};

const ask = (asker, more) => asker.agent("federation.ask", { route, ...more });
const subjectsIn = ({ answers }) =>
  answers.flatMap(({ summaries }) => summaries.map(({ subject_ref }) => subject_ref));
const gapsIn = ({ gaps }) => gaps.map(({ ref }) => ref.replace(/^gap\.\w+\.|\.federation/g, ""));

describe.each(Object.entries(ways))("through %s", (_, wayTo) => {
  const grant = (remote, asker, more) =>
    remote.person("federation.grant", { instance: asker.name, route, types: ["project"], ...more });
  async function add(asker, remote, more) {
    const way = await wayTo(remote, asker.name);
    await asker.person("federation.add", { instance: remote.name, route, ...way, ...more });
    return way;
  }
  async function pair() {
    const me = await instance("me", "personal");
    const acme = await instance("acme", "company", [
      record("atlas", "Atlas ships in June", { blockers: ["layoffs"], evidence_refs: ["mail:7"] }),
      record("borealis", "Borealis is paused"),
      record("merger", "Buy the rival in June", { type: "deal" }),
    ]);
    return { me, acme, way: await add(me, acme) };
  }

  test("the remote answers only what its own person granted, and nothing is copied", async () => {
    const { me, acme, way } = await pair();
    await acme.person("source.add", { module: "git", place: repository({ a: "a" }).root });
    await grant(acme, { name: "other" });
    await grant(acme, me, { route: "deals", types: ["deal"] });
    expect(gapsIn(await ask(me))).toEqual(["acme.not_granted"]);
    expect(await refusal(acme.agent("federation.grant", { instance: "me", route }))).toBe(
      "PERSON_REQUIRED",
    );

    await grant(acme, me);
    const before = [await me.agent("status"), await acme.agent("status")];
    const asked = await ask(me);
    expect(subjectsIn(asked)).toEqual(["borealis", "atlas"]);
    expect(asked.answers[0]).toMatchObject({
      instance_ref: "state_instance.acme",
      sensitivity: "confidential",
      summaries: [
        {},
        { summary: "Atlas ships in June", evidence_refs: [expect.any(String), "mail:7"] },
      ],
      freshness: {
        requires_refresh_before_external_action: true,
        sources: [{ connector_ref: "connector.acme.git", freshness_status: "unknown" }],
      },
    });
    expect(subjectsIn(await ask(me, { about: "june" }))).toEqual(["atlas"]);
    expect(subjectsIn(await ask(me, { about: "layoffs" }))).toEqual([]);
    expect([await me.agent("status"), await acme.agent("status")]).toEqual(before);

    const printed = [asked, await me.agent("federation.list"), await me.agent("instance.package")];
    const kept = Object.values(filesUnder(me.workspace.place.store)).join();
    for (const secret of ["layoffs", ...Object.values(way)])
      expect(JSON.stringify(printed) + kept).not.toContain(secret);
    expect(kept).not.toContain("Atlas ships");

    await acme.person("federation.remove", { pack: "me_to_acme.projects" });
    expect(gapsIn(await ask(me))).toEqual(["acme.not_granted"]);
  });

  test("an answer is kept only if both packs allow it, and then as evidence", async () => {
    const { me, acme } = await pair();
    const keep = () => me.agent("federation.keep", { route });
    expect(await refusal(keep())).toBe("REMOTE_UNAVAILABLE");
    await grant(acme, me, { copies: true });
    expect(await refusal(keep())).toBe("FORBIDDEN");
    await grant(acme, me);
    await add(me, acme, { copies: true });
    expect(await refusal(keep())).toBe("FORBIDDEN");
    await grant(acme, me, { copies: true });
    const { eventId } = await keep();
    expect((await me.agent("search", { text: "Borealis" })).results).toHaveLength(1);
    await me.agent("remember", { text: "Borealis waits", evidence: [eventId] });
    expect((await me.agent("state.list")).items).toMatchObject([{ id: "me.plan" }]);
  });

  test("a cycle ends, and an answer is passed on only to those that it was granted to", async () => {
    const [me, acme, hq] = [await instance("me"), await instance("acme"), await instance("hq")];
    for (const [asker, remote] of [
      [me, acme],
      [acme, hq],
      [hq, me],
    ]) {
      await add(asker, remote);
      await grant(remote, asker, { onward: true });
    }
    const refused = await ask(me);
    expect([subjectsIn(refused), gapsIn(refused)]).toEqual([["acme.plan"], ["hq.not_granted"]]);
    await grant(hq, me, { onward: true });
    const around = await ask(me);
    expect([subjectsIn(around), gapsIn(around)]).toEqual([["acme.plan", "hq.plan"], ["me.cycle"]]);
    await grant(hq, me, { types: ["deal"] });
    expect(subjectsIn(await ask(me))).toEqual(["acme.plan"]);
  });

  test("another instance at the address is a gap", async () => {
    const { me, acme } = await pair();
    await grant(acme, me);
    await acme.person("instance.init", { name: "renamed" });
    expect(gapsIn(await ask(me))).toEqual(["acme.wrong_instance"]);
  });
});

test("each instance that cannot be asked is a gap, and the others still answer", async () => {
  const [me, acme, gone] = [await instance("me"), await instance("acme"), await openTestStore()];
  await acme.person("federation.grant", { instance: "me", route, records: ["acme.plan"] });
  const { address, token } = await ways["a server"](acme, "me");
  const closed = `http://127.0.0.1:${await freePort()}`;
  for (const [name, way] of Object.entries({
    acme: { address },
    closed: { address: closed, token },
    gone: { address: gone.cwd },
  })) {
    await me.person("federation.add", { instance: name, route, ...way });
  }
  renameSync(`${gone.cwd}/.countersign`, `${scratchFolder()}/moved`);
  const others = ["closed.unreachable", "gone.unreachable"];
  expect(gapsIn(await ask(me))).toEqual(["acme.no_token", ...others]);
  expect(readdirSync(gone.cwd)).toEqual([]);

  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("COUNTERSIGN_TOKEN_ACME", token);
  const asked = await ask(me);
  expect([subjectsIn(asked), gapsIn(asked)]).toEqual([["acme.plan"], others]);
  await acme.person("token.revoke", { id: "agent:me" });
  expect(gapsIn(await ask(me))).toEqual(["acme.token_refused", ...others]);
});

test("a server that answers something else is a gap", async () => {
  const me = await instance("me");
  const server = createServer((_, response) => response.end("<h1>Welcome</h1>"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const address = `http://127.0.0.1:${server.address().port}`;
  await me.person("federation.add", { instance: "acme", address, route, token: "any" });
  expect(gapsIn(await ask(me))).toEqual(["acme.bad_answer"]);
});

test("a grant that one replica changed and another removed answers nobody", async () => {
  const [me, acme, laptop] = [await instance("me"), await instance("acme"), await openTestStore()];
  const sync = () => laptop.person("sync", { remote: acme.workspace.place.store });
  const grant = (types) => acme.person("federation.grant", { instance: "me", route, types });
  await me.person("federation.add", { instance: "acme", address: acme.cwd, route });
  await grant(["project"]);
  await sync();
  await laptop.person("federation.remove", { pack: "me_to_acme.projects" });
  await grant(["project", "deal"]);
  await sync();
  expect(gapsIn(await ask(me))).toEqual(["acme.not_granted"]);
  await grant(["project"]);
  expect(subjectsIn(await ask(me))).toEqual(["acme.plan"]);
});

test("a note demotes or explains a subject, and hides none", async () => {
  const me = await instance("me");
  const acme = await instance("acme", "company", [record("old", "Old"), record("new", "New")]);
  await acme.person("federation.grant", { instance: "me", route, types: ["project"] });
  await me.person("federation.add", { instance: "acme", address: acme.cwd, route });
  const note = (subject, more) =>
    me.person("federation.note", { instance: "acme", subject, ...more });
  await note("new", { message: "Not mine", demote: true });
  await note("old", { message: "I led it" });
  expect((await ask(me)).answers[0].summaries).toMatchObject([
    { subject_ref: "old", note: { effect: "explain", text: "I led it" } },
    { subject_ref: "new", note: { effect: "demote", text: "Not mine" } },
  ]);
  await note("new", { remove: true });
  expect(subjectsIn(await ask(me))).toEqual(["new", "old"]);
  expect(await refusal(note("new", { demote: true }))).toBe("INVALID_INPUT");
});

test("an address that is not private, or holds no ledger, is refused and nothing is stored", async () => {
  const me = await instance("me");
  const add = (address) =>
    refusal(me.person("federation.add", { instance: "acme", address, route }));
  expect(await add("http://review.example.com")).toBe("INVALID_INPUT");
  expect(await add("https://me:secret@review.example.com")).toBe("INVALID_INPUT");
  expect(await add(scratchFolder())).toBe("NOT_FOUND");
  expect(await me.agent("federation.list")).toMatchObject({ packs: [], located: {} });
  expect(await refusal(ask(me))).toBe("NOT_FOUND");
});

test.each([
  ["PT24H", "2026-03-03T09:00:00.000Z"],
  ["P1DT30M", "2026-03-03T09:30:00.000Z"],
  ["2026-04-01T00:00:00Z", "2026-04-01T00:00:00Z"],
  ["", "2026-03-02T09:00:00Z"],
])("a pack that is stale after %j gives %s", (staleAfter, expiry) => {
  expect(expiryOf(staleAfter, "2026-03-02T09:00:00Z")).toBe(expiry);
});
