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
