import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PERSON } from "../../../test/support/cli.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { openTestStore } from "../../../test/support/store.js";
import { openPlace } from "../../doors/operations/open.ts";
import { decide as decideOperation } from "../../review/decide.ts";
import { inbox } from "../../review/inbox.ts";
import { refsIn } from "../../store/ledger/content.ts";
import { act } from "../../store/workspace/action.ts";
import { invoke } from "../../store/workspace/operation.ts";
import { proposeChange } from "../records/propose.ts";
import { readCurrent } from "../records/read.ts";
import { saveAsIs } from "../records/save.ts";
import { CodeTree } from "./code-tree.ts";
import { staleFacts } from "./stale.ts";

const PAY = `import { post } from "./gateway.js";

export function pay(order) {
  const attempts = 3;
  return retry(() => post(order), attempts);
}

export function refund(order) {
  return post({ ...order, refund: true });
}
`;
const FIVE = PAY.replace("= 3", "= 5");

async function remembered({ files = {}, cite = "pay.js:4-5" } = {}) {
  const repo = repository({ "pay.js": PAY, ...files });
  const store = await openTestStore(repo.root);
  return { repo, ...(await acceptedIn(store, cite)) };
}

async function acceptedIn(store, cite) {
  const made = await store.agent("remember", { text: "Payments retry three times", cite: [cite] });
  await store.person("decide", { revision: made.revisionId, value: "accepted" });
  return { ...watching(store, made.factId), factId: made.factId };
}

function watching(store, factId) {
  const waiting = async () => (await store.person("inbox")).items;
  return {
    ...store,
    waiting,
    reason: async () => (await staleFacts(store.workspace)).get(factId)?.reason,
    citedNow: async () =>
      (await store.person("fact.compare", { proposal: (await waiting())[0].id })).fact.citations,
    decide: async (value) =>
      store.person("decide", { revision: (await waiting())[0].revisionId, value }),
  };
}

describe("a fact stays as it is when", () => {
  test.for([
    ["lines are added above", { "pay.js": `// One\n// Two\n${PAY}` }],
    ["other lines change", { "pay.js": PAY.replace("refund: true", "undo: true") }],
    [
      "the file is saved with a BOM and CRLF",
      { "pay.js": `\uFEFF${PAY.replaceAll("\n", "\r\n")}` },
    ],
    ["the lines are indented further", { "pay.js": PAY.replace(/^(?=.)/gm, "    ") }],
    ["the lines move to another file", { "pay.js": "", "lib/größe 1.js": PAY }],
  ])("%s", async ([, files]) => {
    const { repo, waiting, reason } = await remembered();
    repo.write(files);
    expect([await waiting(), await reason()]).toEqual([[], undefined]);
  });

  test("its file is renamed, and it is watched under the new name", async () => {
    const { repo, waiting, citedNow } = await remembered();
    repo.git("mv", "pay.js", "charge.js");
    expect(await waiting()).toEqual([]);
    repo.write({ "charge.js": FIVE });
    expect(await citedNow()).toMatchObject([{ path: "charge.js", lines: { start: 4, end: 5 } }]);
  });

  test("its file is renamed outside git", async () => {
    const root = scratchFolder();
    writeFileSync(join(root, "pay.js"), PAY);
    const { waiting } = await acceptedIn(await openTestStore(root), "pay.js");
    mkdirSync(join(root, "lib"));
    renameSync(join(root, "pay.js"), join(root, "lib/pay.js"));
    expect(await waiting()).toEqual([]);
    writeFileSync(join(root, "lib/pay.js"), FIVE);
    expect(await waiting()).toHaveLength(1);
  });
});

describe("a fact returns to the inbox when", () => {
  test("its code changes, and is stale until a person reconfirms it", async () => {
    const { repo, waiting, reason, citedNow, decide } = await remembered();
    repo.write({
      "pay.js": `// New\n${FIVE.replace("  return retry", "  log();\n  return retry")}`,
    });
    expect(await reason()).toBe("The code cited at pay.js:4-5 has changed.");
    expect(await waiting()).toMatchObject([{ title: "Still true? Payments retry three times" }]);
    expect(await citedNow()).toMatchObject([
      { lines: { start: 5, end: 7 }, quote: expect.stringContaining("= 5") },
    ]);
    await decide("accepted");
    expect([await waiting(), await reason()]).toEqual([[], undefined]);
    repo.write({ "pay.js": PAY.replace("= 3", "= 7") });
    expect(await waiting()).toHaveLength(1);
  });

  test("its file is deleted, though a copy was there all along", async () => {
    const { repo, reason, citedNow } = await remembered({ files: { "copy.js": PAY } });
    rmSync(join(repo.root, "pay.js"));
    expect(await reason()).toBe("The code cited at pay.js:4-5 is gone.");
    expect(await citedNow()).toEqual([]);
  });

  test("its code changes, and an editor leaves a backup", async () => {
    const { repo, waiting } = await remembered();
    repo.write({ "pay.js": FIVE, "pay.js.bak": PAY });
    expect(await waiting()).toHaveLength(1);
  });

  test("the cited one of two equal lines changes, and not when the other does", async () => {
    const text = (one, other) =>
      `pay:\n  tries: ${one}\n  a: 1\n  b: 2\n  c: 3\nmail:\n  tries: ${other}\n`;
    const { repo, waiting } = await remembered({ files: { "a.yml": text(3, 3) }, cite: "a.yml:2" });
    repo.write({ "a.yml": text(3, 4) });
    expect(await waiting()).toEqual([]);
    repo.write({ "a.yml": text(4, 3) });
    expect(await waiting()).toHaveLength(1);
  });

  test("a policy would accept any other memory", async () => {
    const { repo, waiting, workspace } = await remembered();
    const policy = { id: "all", accept: [{ kind: "memory" }] };
    await act({ workspace, actor: PERSON, requestId: "policy" }, (action) =>
      saveAsIs(action, "policy", policy),
    );
    repo.write({ "pay.js": FIVE });
    expect(await waiting()).toHaveLength(1);
  });
});

describe("a reconfirmation", () => {
  test("keeps its ids while the code only moves, and refuses them once it changes again", async () => {
    const { repo, waiting, person } = await remembered();
    repo.write({ "pay.js": FIVE });
    const [read] = await waiting();
    repo.write({ "pay.js": `\n\n${FIVE}` });
    expect(await waiting()).toEqual([read]);
    repo.write({ "pay.js": PAY.replace("= 3", "= 9") });
    for (const revision of [read.id, read.revisionId]) {
      await expect(person("decide", { revision, value: "accepted" })).rejects.toMatchObject({
        code: "NOT_FOUND",
      });
    }
    expect(await waiting()).toMatchObject([{ revisionCount: 1 }]);
  });

  test("appends nothing while it is only read, and a passing edit leaves no trace", async () => {
    const { repo, waiting, person, agent } = await remembered();
    const { eventSetHash } = await person("status");
    repo.write({ "pay.js": FIVE });
    const [{ id, revisionId, origin }] = await waiting();
    expect(origin).toBeNull();
    expect(await person("show", { id: id.slice(0, 10) })).toMatchObject({ status: "open" });
    expect(await person("proposal", { id, revision: revisionId })).toMatchObject({ revisionId });
    expect((await person("diff", { proposal: revisionId })).patch).toContain("= 5");
    expect(await person("secrets.list", { subject: id })).toMatchObject({ open: 0 });
    expect(await agent("wait", { proposal: id, timeout: 0 })).toMatchObject({ status: "open" });
    expect((await person("inbox", { all: true })).items[0].id).toBe(id);
    await agent("context.preview");
    await person("rebuild");
    expect(await person("status")).toMatchObject({ eventSetHash, waiting: 1 });
    repo.git("checkout", "pay.js");
    expect(await person("status")).toMatchObject({ eventSetHash, waiting: 0 });
  });

  test("is decided by its id in a process that never listed it, and stores no path", async () => {
    const { repo, waiting, reason, workspace } = await remembered();
    repo.write({ "pay.js": FIVE });
    const [{ id }] = await waiting();
    const { person } = await openTestStore(repo.root);
    await person("rebuild");
    await person("decide", { revision: id.slice(0, 10), value: "accepted" });
    expect([await waiting(), await reason()]).toEqual([[], undefined]);
    expect(await person("verify")).toMatchObject({ ok: true });
    for await (const page of workspace.ledger.pages(0)) {
      for (const { ref } of refsIn(page))
        expect(await workspace.ledger.text(ref)).not.toContain(repo.root);
    }
  });

  test("is recorded with its first comment, and further edits become its revisions", async () => {
    const { repo, waiting, person, decide } = await remembered();
    repo.write({ "pay.js": FIVE });
    const [{ id, revisionId }] = await waiting();
    await person("comment", { proposal: id, message: "Who raised it?" });
    expect(await waiting()).toMatchObject([{ id, revisionCount: 1, commentCount: 1 }]);
    repo.write({ "pay.js": PAY.replace("= 3", "= 9") });
    expect(await waiting()).toMatchObject([{ id, revisionCount: 2, commentCount: 1 }]);
    await expect(
      person("decide", { revision: revisionId, value: "accepted" }),
    ).rejects.toMatchObject({ code: "STALE_REVISION" });
    await decide("accepted");
    expect((await person("fact.list")).facts[0].citations[0].quote).toContain("= 9");
  });

  test("settles after answers that disagree, and follows the one that replaces them", async () => {
    const { repo, waiting, person, decide, workspace } = await remembered();
    repo.write({ "pay.js": FIVE });
    const { revisionId: revision, decisionId } = await decide("rejected");
    const other = { workspace, actor: "person:other@example.com", cwd: repo.root };
    const rival = await invoke(decideOperation, other, { revision, value: "accepted" });
    const { eventCount } = await person("status");
    expect([await waiting(), await waiting()]).toMatchObject(
      Array(2).fill([{ status: "ambiguous" }]),
    );
    expect(await person("status")).toMatchObject({ eventCount });
    const replaces = [decisionId, rival.decisionId];
    await person("decide", { revision, value: "accepted", replaces });
    expect((await person("fact.list")).facts).toMatchObject([{ stale: null }]);
  });

  test("takes no request for changes, and stays out once a person withdraws it", async () => {
    const { repo, waiting, person, decide, reason } = await remembered();
    repo.write({ "pay.js": FIVE });
    await expect(decide("needs_changes")).rejects.toThrow("no author");
    await person("withdraw", { proposal: (await waiting())[0].id });
    expect([await waiting(), await reason()]).toEqual([[], expect.stringContaining("changed")]);
    repo.write({ "pay.js": PAY.replace("= 3", "= 9") });
    expect(await waiting()).toHaveLength(1);
  });

  test.for(["accepted", "rejected"])(
    "that a read of the first release recorded is listed once, and can be %s",
    async (value) => {
      const { repo, waiting, decide, person, workspace, factId } = await remembered();
      const { value: fact, heads } = await readCurrent(workspace, "memory", factId);
      const citations = fact.citations.map(({ checkout: _, quote, ...cited }) => ({
        ...cited,
        quote: quote.replace("= 3", "= 5"),
      }));
      const { subject } = await act(
        { workspace, actor: "source:code", requestId: "old" },
        (action) =>
          proposeChange(action, [{ type: "memory", memory: { ...fact, citations } }], {
            title: "Still true?",
            origin: repo.root,
            lane: heads,
          }),
      );
      repo.write({ "pay.js": FIVE });
      expect(await waiting()).toMatchObject([{ id: subject, revisionCount: 1 }]);
      await decide(value);
      expect(await waiting()).toEqual([]);
      const { facts } = await person("fact.list");
      expect(facts.map(({ stale }) => stale)).toEqual(value === "accepted" ? [null] : []);
    },
  );

  test("is listed after what is recorded, a page at a time", async () => {
    const { repo, agent, person } = await remembered();
    const second = await agent("remember", { text: "Three attempts", cite: ["pay.js:4"] });
    await person("decide", { revision: second.revisionId, value: "accepted" });
    await agent("remember", { text: "Refunds are posted" });
    repo.write({ "pay.js": FIVE });
    const titles = [];
    for (let after; after !== null; ) {
      const page = await person("inbox", { limit: 1, after });
      titles.push(...page.items.map(({ title }) => title));
      after = page.next;
    }
    expect(titles).toEqual([
      "Refunds are posted",
      "Still true? Payments retry three times",
      "Still true? Three attempts",
    ]);
  });

  test("has one id whether it is only named or read, and its revision outlasts the views", async () => {
    const { repo, workspace, factId, waiting, person } = await remembered();
    repo.write({ "pay.js": FIVE, "twin.js": FIVE });
    const { proposalId } = (await staleFacts(workspace)).get(factId);
    const [{ id, revisionId }] = await waiting();
    expect(id).toBe(proposalId);
    await person("rebuild");
    await person("decide", { revision: revisionId.slice(0, 10), value: "accepted" });
    const { value } = await readCurrent(workspace, "memory", factId);
    expect(value.citations).toMatchObject([{ path: "pay.js", copies: ["twin.js"] }]);
  });

  test("is made once, however many look at the same time", async () => {
    const { repo, factId, waiting } = await remembered();
    const others = await Promise.all([1, 2, 3].map(() => openTestStore(repo.root)));
    repo.write({ "pay.js": FIVE });
    await Promise.all(others.map((store) => watching(store, factId).waiting()));
    expect(await waiting()).toMatchObject([{ revisionCount: 1 }]);
  });

  test("leaves when the code comes back, and returns when it goes", async () => {
    const { repo, waiting, reason } = await remembered();
    for (let round = 0; round < 2; round++) {
      repo.write({ "pay.js": FIVE });
      expect(await waiting()).toHaveLength(1);
      repo.git("checkout", "pay.js");
      expect([await waiting(), await reason()]).toEqual([[], undefined]);
    }
  });

  test("retires the fact if it is rejected", async () => {
    const { repo, waiting, decide, person } = await remembered();
    repo.write({ "pay.js": FIVE });
    await decide("rejected");
    expect([(await person("fact.list")).facts, await waiting()]).toEqual([[], []]);
  });

  test("leaves the inbox when the fact is retired", async () => {
    const { repo, waiting, person, factId } = await remembered();
    repo.write({ "pay.js": FIVE });
    expect(await waiting()).toHaveLength(1);
    await person("fact.retire", { fact: factId });
    expect(await waiting()).toEqual([]);
  });
});

describe("branches and worktrees", () => {
  test("only the worktree that changed the code asks", async () => {
    const { repo, factId, waiting, reason } = await remembered();
    const linked = join(scratchFolder(), "linked");
    repo.git("worktree", "add", "--quiet", linked);
    const there = watching(await openTestStore(linked), factId);
    writeFileSync(join(linked, "pay.js"), FIVE);
    expect(await there.waiting()).toHaveLength(1);
    expect([await waiting(), await reason()]).toEqual([[], undefined]);
  });

  test.for([
    ["a server's plain folder", () => scratchFolder()],
    ["another repository", () => repository({ "README.md": "Server\n" }).root],
  ])("a file that %s does not have is unknown there, and stays cited", async ([, makeRoot]) => {
    const repo = repository({ "pay.js": PAY, "limit.js": "const limit = 1;\n" });
    const { agent, person, workspace } = await openTestStore(repo.root);
    const made = await agent("remember", { text: "Limited", cite: ["pay.js:4", "limit.js"] });
    await person("decide", { revision: made.revisionId, value: "accepted" });
    const root = makeRoot();
    const server = await openPlace({ ...workspace.place, root });
    onTestFinished(() => server.close());
    const call = { workspace: server, actor: PERSON, cwd: root };
    expect([(await invoke(inbox, call, {})).items, await staleFacts(server)]).toEqual([
      [],
      new Map(),
    ]);

    writeFileSync(join(root, "limit.js"), "const limit = 2;\n");
    const [{ id }] = (await invoke(inbox, call, {})).items;
    await invoke(decideOperation, call, { revision: id, value: "accepted" });
    expect((await person("fact.list")).facts[0].citations).toMatchObject([
      { path: "pay.js", quote: "  const attempts = 3;" },
      { path: "limit.js", quote: "const limit = 2;" },
    ]);
  });

  test("a file that another worktree's history deleted is gone there", async () => {
    const { repo, factId } = await remembered();
    const linked = join(scratchFolder(), "linked");
    repo.git("worktree", "add", "--quiet", linked);
    repo.git("-C", linked, "rm", "--quiet", "pay.js");
    repo.git("-C", linked, "commit", "--quiet", "-m", "Drop it");
    expect(await watching(await openTestStore(linked), factId).reason()).toContain("is gone");
  });

  test("a file that a sparse checkout leaves out is not deleted", async () => {
    const { repo, reason } = await remembered({ files: { "lib/a.js": PAY }, cite: "lib/a.js:4" });
    repo.git("sparse-checkout", "set", "docs");
    expect(await reason()).toBeUndefined();
  });

  test("a branch that never had the code marks the fact, and asks nobody", async () => {
    const repo = repository({ "README.md": "Payments\n" });
    repo.git("checkout", "--quiet", "-b", "feature");
    repo.write({ "pay.js": PAY });
    repo.commit();
    const { waiting, reason } = await acceptedIn(await openTestStore(repo.root), "pay.js:4");
    repo.git("checkout", "--quiet", "-");
    expect([await waiting(), await reason()]).toEqual([[], expect.stringContaining("of feature")]);

    repo.git("merge", "--quiet", "--squash", "feature");
    repo.commit();
    expect(await reason()).toBeUndefined();
    repo.git("rm", "--quiet", "pay.js");
    repo.commit();
    expect(await waiting()).toHaveLength(1);
  });
});

test("once nothing changes, no file is read again", async () => {
  const { waiting } = await remembered();
  const reads = vi.spyOn(CodeTree.prototype, "file");
  onTestFinished(() => reads.mockRestore());
  await waiting();
  expect(reads).toHaveBeenCalled();
  await vi.waitFor(async () => {
    reads.mockClear();
    await waiting();
    expect(reads).not.toHaveBeenCalled();
  });
});

test("a question that was commented on follows the code back, so accepting it leaves the fact fresh", async () => {
  const { repo, person, waiting, reason, decide } = await remembered();
  repo.write({ "pay.js": FIVE });
  const [{ id }] = await waiting();
  await person("comment", { proposal: id, message: "Is this meant to stay?" });
  repo.write({ "pay.js": PAY });
  expect((await person("show", { id })).revisions.at(-1).description).toContain("again as it was");
  await decide("accepted");
  expect([await waiting(), await reason()]).toEqual([[], undefined]);
});
