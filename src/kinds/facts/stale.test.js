import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PERSON } from "../../../test/support/cli.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { openTestStore } from "../../../test/support/store.js";
import { act } from "../../store/workspace/action.ts";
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
  test("follows further edits in one proposal, and ignores moves", async () => {
    const { repo, waiting } = await remembered();
    for (const [text, revisionCount] of [
      [FIVE, 1],
      [`\n\n${FIVE}`, 1],
      [PAY.replace("= 3", "= 9"), 2],
    ]) {
      repo.write({ "pay.js": text });
      expect(await waiting()).toMatchObject([{ revisionCount }]);
    }
  });

  test("is made once, however many look at the same time", async () => {
    const { repo, factId, waiting } = await remembered();
    const others = await Promise.all([1, 2, 3].map(() => openTestStore(repo.root)));
    repo.write({ "pay.js": FIVE });
    await Promise.all(others.map((store) => watching(store, factId).waiting()));
    expect(await waiting()).toMatchObject([{ revisionCount: 1 }]);
  });

  test("is taken back when the code comes back, and made again when it goes", async () => {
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
  test("only the worktree that changed the code takes its question back", async () => {
    const { repo, factId, waiting, reason, person } = await remembered();
    const linked = join(scratchFolder(), "linked");
    repo.git("worktree", "add", "--quiet", linked);
    const there = watching(await openTestStore(linked), factId);
    writeFileSync(join(linked, "pay.js"), FIVE);
    const asked = await there.waiting();
    const { eventCount } = await person("status");
    expect([await waiting(), await there.waiting()]).toEqual([asked, asked]);
    expect(await reason()).toContain("has changed in linked");
    expect(await person("status")).toMatchObject({ eventCount });

    repo.git("worktree", "remove", "--force", linked);
    expect([await waiting(), await reason()]).toEqual([[], undefined]);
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
