import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PLAN, storeWithDocument } from "../../../test/support/documents.js";
import { scratchFolder } from "../../../test/support/folders.js";
import { lacksPostgres } from "../../../test/support/postgres.js";
import {
  bareRepository,
  filesUnder,
  newRemote,
  openFactReview,
  serveStore,
  setHashOf,
  textInGit,
} from "../../../test/support/replicas.js";
import { openReview } from "../../../test/support/review.js";
import { openRunStore } from "../../../test/support/runs.js";
import { sampleEvent } from "../../../test/support/source-events.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { sourceEvent } from "../../evidence/ingest/schema.ts";
import { ingestEvents } from "../../evidence/ingest/store.ts";
import { hashOf, sealBytes } from "../../store/ledger/content.ts";
import { sealEvent } from "../../store/ledger/event.ts";
import { LEDGER_REF } from "./mirror.ts";
import { originOf, receive } from "./receive.ts";
import { remoteAt } from "./remote.ts";

const sync = (store, remote, more) => store.person("sync", { remote, ...more });
const remark = (store, proposal, message) => store.person("comment", { proposal, message });
const gitIn = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" }).trim();

describe.each(Object.keys(newRemote))("sync with a %s remote", (kind) => {
  const skip = kind === "PostgreSQL" && lacksPostgres;
  test("moves what is missing: events, signatures, erasures", {
    skip,
    timeout: 90_000,
  }, async () => {
    const [one, two, remote] = [await openReview(), await openTestStore(), await newRemote[kind]()];
    const { commentId } = await remark(one, one.proposal, "The door code is 4711");
    expect(await sync(one, remote)).toMatchObject({ sent: 2, received: 0, problems: [] });
    expect(await sync(two, remote)).toMatchObject({ sent: 0, received: 2, problems: [] });
    const { ledger } = two.workspace;
    const { payload } = await ledger.findById(commentId);
    expect(await ledger.text(payload.body)).toBe("The door code is 4711");

    // The decision first travels without its signature, and with another time.
    const author = await openTestStore();
    await sync(author, remote, { pull: true });
    const { decisionId } = await author.person("decide", {
      revision: one.revision,
      value: "accepted",
    });
    const decision = await author.workspace.ledger.findById(decisionId);
    const shadow = { ...decision, occurredAt: "2020-01-01T00:00:00.000Z", signatures: [] };
    await receive(one, originOf("a test", [shadow]));
    expect(await sync(one, remote)).toMatchObject({ sent: 1, existing: 0 });
    expect(await sync(two, remote)).toMatchObject({
      received: 1,
      existing: 0,
      unknownSigners: [{ did: null }],
    });

    await receive(one, originOf("a test", [decision]));
    await one.person("erase", { id: commentId });
    await sync(one, remote);
    expect(await sync(two, remote)).toMatchObject({ received: 1, unknownSigners: [] });
    expect((await two.person("proposal", { id: one.proposal })).status).toBe("accepted");
    expect((await ledger.content(payload.body)).state).toBe("removed");

    const late = await openTestStore();
    expect(await sync(late, remote, { pull: true })).toMatchObject({ received: 4, problems: [] });
    expect(await late.workspace.ledger.log.getContent(hashOf(payload.body))).toBeUndefined();
    expect(await late.person("verify")).toMatchObject({
      ok: true,
      eventSetHash: await setHashOf(one),
    });
  });
});

test.each(["folder", "git", "store"])(
  "a %s remote that was restored is sent what it lost",
  async (kind) => {
    const one = await openFactReview();
    const [remote, backup] = [kind === "git" ? bareRepository() : scratchFolder(), scratchFolder()];
    if (kind === "store") await (await one.workspace.openBeside(remote)).close();
    await sync(one, remote);
    cpSync(remote, backup, { recursive: true });
    await remark(one, one.proposal, "Lost with the remote");
    await sync(one, remote);
    rmSync(remote, { recursive: true });
    renameSync(backup, remote);

    // It grows past its old length before the first replica looks again.
    const two = await openTestStore();
    await sync(two, remote);
    for (const message of ["New", "Newer"]) await remark(two, one.proposal, message);
    await sync(two, remote);
    expect(await sync(one, remote)).toMatchObject({ received: 2, sent: 1 });
  },
);

describe("work done offline", () => {
  test("two accepts on one base become competing heads, which a person joins", async () => {
    const [one, two] = [await storeWithDocument(), await openTestStore()];
    const { document, base } = one;
    const exchange = () => sync(one, two.cwd);
    await exchange();
    for (const [store, day] of [
      [one, "Monday"],
      [two, "Tuesday"],
    ]) {
      const body = PLAN.replace("Friday", day);
      const { revisionId } = await store.agent("doc.propose", { document, base, body });
      await store.person("decide", { revision: revisionId, value: "accepted" });
    }
    await exchange();
    const headsIn = async (store) => (await store.person("doc.show", { document })).heads;
    const heads = await headsIn(one);
    expect(heads).toHaveLength(2);
    expect(await headsIn(two)).toHaveLength(2);

    await two.person("doc.save", { document, base: heads[0], joins: [heads[1]], body: "Both" });
    await exchange();
    expect(await headsIn(one)).toHaveLength(1);
  });

  test("a source event seen on two machines is one trigger", async () => {
    const [one, two] = [await openTestStore(), await openTestStore()];
    const seenAt = (time) => [sourceEvent.parse({ ...sampleEvent(1), observed_at: time })];
    await ingestEvents(one.workspace, seenAt("2026-03-02T09:00:00Z"));
    await ingestEvents(two.workspace, seenAt("2026-03-02T10:00:00Z"));
    expect(await sync(one, two.workspace.place.store)).toMatchObject({ created: 2, conflicts: [] });
    for (const { person } of [one, two])
      expect((await person("state.triggers")).triggers).toHaveLength(1);
  });

  test("a run that is going on elsewhere has not crashed", async () => {
    const [one, two] = [await openRunStore(), await openTestStore()];
    const statusThere = async (run) => {
      await sync(one, two.workspace.place.store);
      return (await two.person("run.show", { run })).status;
    };
    let answer;
    const answered = new Promise((resolve) => (answer = resolve));
    const run = await one.start(undefined, { fixture: () => answered });
    expect(await statusThere(run)).toBe("running");
    answer({ body: "Friday" });
    await one.ended(run);
    expect(await statusThere(run)).toBe("succeeded");
  });

  test("what arrives overtakes a local write that guards it", async () => {
    const [one, two] = [await openReview(), await openTestStore()];
    await sync(one, two.workspace.place.store);
    const { payload } = await one.workspace.ledger.findById(one.revision);
    for (const tag of [one.proposal, payload.lane, `object:${payload.objectId}`]) {
      const write = two.workspace.ledger.log.append({
        entries: [],
        guard: { tags: [tag], after: 0 },
      });
      expect(await refusal(write)).toBe("GUARD_FAILED");
    }
  });
});

describe("a shared folder", () => {
  test("is read again for an event whose file came late", async () => {
    const [one, two, remote] = [await openFactReview(), await openTestStore(), scratchFolder()];
    await sync(one, remote);
    const pack = Object.keys(filesUnder(remote)).find((path) => /events.*pack$/.test(path));
    const [file, aside] = [join(remote, pack), join(scratchFolder(), "aside")];
    renameSync(file, aside);
    expect((await sync(two, remote)).received).toBe(0);
    renameSync(aside, file);
    expect((await sync(two, remote)).received).toBe(1);
  });

  test("loses what is erased, and tells of what is exported into it", async () => {
    const [one, two, remote] = [await openFactReview(), await openTestStore(), scratchFolder()];
    const { commentId } = await remark(one, one.proposal, "The door code is 4711");
    await sync(one, remote);
    await sync(two, remote);
    await one.person("erase", { id: commentId });
    await one.person("export", { folder: remote });
    expect(Object.values(filesUnder(remote)).join()).not.toContain("door code");
    expect((await sync(two, remote)).received).toBe(1);
  });
});

describe("a git remote", () => {
  test("gains one ref, while the clone gains nothing, and its tip loses what is erased", async () => {
    const [one, remote] = [await openReview(), bareRepository()];
    const { git } = one.repo;
    git("remote", "add", "origin", remote);
    const { commentId } = await remark(one, one.proposal, "The door code is 4711");
    const clone = () => [git("for-each-ref"), git("count-objects", "-v"), git("status", "--short")];
    const before = clone();
    await sync(one, "origin");
    expect(clone()).toEqual(before);
    expect(gitIn(remote, "for-each-ref", "--format=%(refname)")).toBe(LEDGER_REF);

    const tip = () => textInGit(remote, "--max-count=1", LEDGER_REF);
    expect(tip()).toContain("door code");
    await one.person("erase", { id: commentId });
    // With none named, the remote is git's origin.
    await sync(one);
    expect(tip()).not.toContain("door code");
  });

  test("loses its history when its ref is deleted and synced again", async () => {
    const [one, two, remote] = [await openFactReview(), await openTestStore(), bareRepository()];
    await sync(one, remote);
    await sync(two, remote);
    gitIn(remote, "update-ref", "-d", LEDGER_REF);
    await remark(one, one.proposal, "Afterwards");
    expect((await sync(one, remote)).sent).toBe(2);
    expect(gitIn(remote, "rev-list", "--count", LEDGER_REF)).toBe("1");
    expect(await sync(two, remote)).toMatchObject({ received: 1, sent: 0 });
  });

  test("takes racing pushes one after the other", async () => {
    const remote = bareRepository();
    const stores = await Promise.all(["a", "b", "c"].map((body) => storeWithDocument(body)));
    const results = await Promise.all(stores.map((store) => sync(store, remote)));
    expect(results.map(({ sent }) => sent)).toEqual([1, 1, 1]);
    expect(results.map(({ received }) => received).sort()).toEqual([0, 1, 2]);
  });

  test("that refuses a push is sent it all next time", async () => {
    const [one, remote] = [await openFactReview(), bareRepository()];
    gitIn(remote, "config", "receive.hideRefs", "refs/countersign");
    expect(await refusal(sync(one, remote))).toBe("REMOTE_UNAVAILABLE");
    gitIn(remote, "config", "--unset", "receive.hideRefs");
    expect((await sync(one, remote)).sent).toBe(1);
  });

  test("is reached with the clone's own connection settings", async () => {
    const [one, remote] = [await openReview(), bareRepository()];
    one.repo.git("config", `url.${remote}.insteadOf`, "team:ledger");
    expect((await sync(one, "git+team:ledger")).sent).toBe(1);
  });
});

describe("a server", () => {
  test("takes and gives content that is larger than a request may be", async () => {
    const [one, two, remote] = [
      await openTestStore(),
      await openTestStore(),
      await newRemote.server(),
    ];
    const large = sealBytes(Buffer.alloc(33 * 1024 * 1024));
    const event = sealEvent({
      type: "file.seen",
      subject: "file",
      actor: "source:disk",
      source: "disk",
      key: "1",
      occurredAt: "2026-03-02T09:00:00Z",
      payload: { file: large.ref },
    });
    await one.workspace.ledger.append({ events: [{ event, tags: [] }], contents: [large] });
    await sync(one, remote);
    await sync(two, remote, { pull: true });
    expect((await two.workspace.ledger.content(large.ref)).state).toBe("present");
  });

  test("lets a reader's token pull, but not send", async () => {
    const [served, one] = [await openFactReview(), await storeWithDocument()];
    const { origin } = await serveStore(served, "reader");
    expect((await sync(one, origin, { pull: true })).received).toBe(1);
    expect(await refusal(sync(one, origin))).toBe("FORBIDDEN");
  });

  test("that turns out to be something else is sent no token", async () => {
    const seen = [];
    const other = createServer((request, response) => {
      seen.push(request.headers.authorization);
      response.writeHead(401).end("Sign in");
    });
    await once(other.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => other.close());
    vi.stubEnv("COUNTERSIGN_TOKEN", "meant-for-the-team");
    const address = `http://127.0.0.1:${other.address().port}/team/app`;
    expect(await refusal(sync(await openFactReview(), address))).toBe("REMOTE_UNAVAILABLE");
    expect(seen).toEqual([undefined]);
  });

  test("is sent the token that was kept for it, which the store never holds", async () => {
    const one = await openFactReview();
    const { origin, token } = await serveStore(await openTestStore());
    delete process.env.COUNTERSIGN_TOKEN;
    expect(await refusal(sync(one, origin))).toBe("TOKEN_MISSING");
    const listed = await one.person("remote.add", { name: "team", address: origin, token });
    const result = await sync(one);
    expect(result.sent).toBe(1);
    const kept = Object.values(filesUnder(one.workspace.place.store));
    expect(JSON.stringify([listed, result]) + kept.join()).not.toContain(token);
  });
});

test.each([
  ["https://ledger.example.com/", "server", "https://ledger.example.com"],
  ["https://hunter2@example.com/team/app.git", "git", "https://example.com/team/app.git"],
  ["git+https://example.com/team/app", "git", "https://example.com/team/app"],
  ["git@example.com:team/app", "git", "git@example.com:team/app"],
  ["postgres://team:hunter2@example.com/ledger", "store", "postgres://team@example.com/ledger"],
])("%s is a %s, named with no credential", (address, kind, name) => {
  expect(remoteAt(scratchFolder(), address)).toMatchObject({ kind, name });
});

test("a mistyped name makes no folder, and a folder of other files is left alone", async () => {
  const [one, folder] = [await openTestStore(), scratchFolder()];
  writeFileSync(join(folder, "notes.txt"), "");
  expect(await refusal(sync(one))).toBe("INVALID_INPUT");
  expect(await refusal(sync(one, "orgin"))).toBe("NOT_FOUND");
  expect(await refusal(sync(one, folder))).toBe("INVALID_INPUT");
  expect(readdirSync(folder)).toEqual(["notes.txt"]);
});
