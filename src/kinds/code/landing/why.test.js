import { expect, test } from "vitest";
import { numbered, openBranch } from "../../../../test/support/rounds.js";
import { refusal } from "../../../../test/support/store.js";

test("a line is traced through a squash with other work, a rename and later edits", async () => {
  const { repo, person, propose, decide } = await openBranch();
  const first = await propose({ "a.txt": numbered({ 5: "five\n}", 9: "nine" }) });
  await decide(first, "accepted", "Reads well");
  const why = (path, line) => person("why", { path, line });
  const ids = async (path, line) => (await why(path, line)).proposals.map(({ id }) => id);
  expect(await why("a.txt", 5)).toMatchObject({
    commit: null,
    proposals: [{ id: first.proposalId }],
  });

  repo.write({ "a.txt": numbered({ 5: "five\n}", 9: "nine", 20: "unreviewed" }) });
  const commit = repo.commit();
  repo.git("mv", "a.txt", "z.txt");
  repo.commit();
  const second = await propose(
    { "z.txt": `top\n${numbered({ 5: "FIVE\n}", 9: "nine", 20: "unreviewed" })}` },
    { base: "HEAD" },
  );
  await decide(second, "accepted");
  repo.commit();
  const neverLanded = `${repo.git("show", "HEAD:z.txt").replace("line 1\n", "")}\nline 1\n`;
  await decide(await propose({ "z.txt": neverLanded }), "accepted");
  repo.git("restore", ".");

  expect(await why("z.txt", 11)).toMatchObject({
    commit,
    proposals: [{ id: first.proposalId, decisions: [{ body: "Reads well" }] }],
  });
  expect(await ids("z.txt", 7)).toEqual([first.proposalId]);
  expect(await ids("z.txt", 6)).toEqual([second.proposalId]);
  expect(await ids("z.txt")).toEqual([second.proposalId, first.proposalId]);
  for (const line of [2, 22]) {
    expect(await why("z.txt", line)).toMatchObject({
      proposals: [],
      note: expect.stringContaining("cannot tell"),
    });
  }
  expect([await refusal(why("z.txt", 99)), await refusal(why("none.txt"))]).toEqual([
    "INVALID_INPUT",
    "NOT_FOUND",
  ]);
});

test("a file's deletions are found in its history, and a rejected change is not a reason", async () => {
  const { repo, person, propose, decide, upstream } = await openBranch();
  const deletion = await propose({ "a.txt": numbered().replace("line 5\n", "") });
  await decide(deletion, "accepted");
  repo.commit();
  upstream({ "a.txt": numbered({ 20: "theirs" }) });
  repo.git("rebase", "main");
  await decide(await propose({ "b.txt": "B\n" }), "rejected");
  repo.commit();
  expect((await person("why", { path: "a.txt" })).proposals).toMatchObject([
    { id: deletion.proposalId },
  ]);
  expect((await person("why", { path: "b.txt", line: 1 })).proposals).toEqual([]);
});

const CHARGE = `function charge(order) {
  const total = sum(order.lines, x => x.price, 'café');

  if (total > limit) {
    refuse(order, total);
  }
}
`;
const FORMATTED = `function charge(order) {
\tconst total = sum(
\t\torder.lines,
\t\t(x) => x.price,
\t\t"café",
\t)

\tif (total>limit) { refuse(order, total) }
}
`;

async function landed(files) {
  const branch = await openBranch({ "pay.js": numbered({}, 3) });
  const proposed = await branch.propose(files);
  await branch.decide(proposed, "accepted");
  branch.repo.commit();
  const why = (path, line) => branch.person("why", { path, line });
  const runs = async (path) =>
    (await why(path)).lines.map(({ start, end, proposals }) => [start, end, ...proposals]);
  return { ...branch, id: proposed.proposalId, why, runs };
}

test("a line is followed through a formatter, but not through an edit", async () => {
  const { repo, id, why, runs } = await landed({ "pay.js": numbered({}, 3) + CHARGE });
  repo.write({ "pay.js": numbered({}, 3) + FORMATTED });
  repo.commit();
  expect(await runs("pay.js")).toEqual([
    [1, 3],
    [4, 12, id],
  ]);
  for (const line of [7, 10, 11])
    expect((await why("pay.js", line)).proposals).toMatchObject([{ id }]);

  repo.write({ "pay.js": CHARGE.replace("> limit", "< limit") });
  expect(await runs("pay.js")).toEqual([
    [1, 2, id],
    [4, 4],
    [5, 7, id],
  ]);
  repo.write({ "pay.js": CHARGE.replace("total);", "total) || pay();") });
  expect((await why("pay.js", 5)).proposals).toEqual([]);
});

test("a block is followed to another place or file, and a copy of it is not reviewed", async () => {
  const { repo, id, why, runs } = await landed({ "pay.js": numbered({}, 3) + CHARGE });
  repo.write({ "pay.js": CHARGE + numbered({}, 3), "new.js": `start();\n${FORMATTED}` });
  expect(await runs("pay.js")).toEqual([
    [1, 7, id],
    [8, 10],
  ]);
  expect(await runs("new.js")).toEqual([[1, 10]]);

  repo.write({ "pay.js": numbered({}, 3) });
  repo.commit();
  expect(await runs("new.js")).toEqual([
    [1, 1],
    [2, 10, id],
  ]);
  expect((await why("new.js", 5)).proposals).toMatchObject([{ id }]);
});

test("a line is followed from one encoding to another", async () => {
  const utf16 = Buffer.from(`\uFEFF${CHARGE.replaceAll("\n", "\r\n")}`, "utf16le");
  const { repo, id, why, runs } = await landed({
    "wide.js": utf16,
    "old.txt": Buffer.from("café\nthé\n", "latin1"),
  });
  expect((await why("wide.js", 2)).proposals).toMatchObject([{ id }]);
  repo.write({ "wide.js": FORMATTED, "old.txt": "café\nthè\n" });
  expect(await runs("wide.js")).toEqual([[1, 9, id]]);
  expect(await runs("old.txt")).toEqual([
    [1, 1, id],
    [2, 2],
  ]);
});
