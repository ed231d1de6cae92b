import { expect, test } from "vitest";
import { numbered, openBranch } from "../../../test/support/rounds.js";
import { refusal } from "../../../test/support/store.js";

async function openStack() {
  const branch = await openBranch();
  const { repo, agent } = branch;
  const commit = (subject, contents) => {
    repo.write(contents);
    return repo.commit(subject);
  };
  const commits = [
    commit("One\n\nBecause.", { "a.txt": numbered({ 3: "one" }) }),
    commit("Two", { "b.txt": "two\n" }),
    commit("Three", { "c.txt": "three\n" }),
  ];
  const stack = async () => (await agent("propose.stack")).proposals;
  return { ...branch, commit, commits, stack, first: await stack() };
}

const idsOf = (proposals) => proposals.map(({ proposalId }) => proposalId);

test("each commit is a proposal, and a restack continues them and keeps what is the same", async () => {
  const { repo, person, decide, upstream, commit, commits, stack, first } = await openStack();
  const [one, two, three] = idsOf(first);
  expect(first.map(({ title, restsOn }) => [title, restsOn])).toEqual([
    ["One", null],
    ["Two", one],
    ["Three", two],
  ]);
  await decide(first[0], "accepted");
  await decide(first[1], "needs_changes");
  await decide(first[2], "accepted");

  upstream({ "a.txt": `top\n${numbered()}` });
  repo.git("reset", "--hard", "main");
  repo.git("cherry-pick", commits[2], commits[0]);
  commit("Second", { "b.txt": "second\n" });
  expect(await stack()).toMatchObject([
    { proposalId: three, status: "accepted", unchanged: true, restsOn: null },
    { proposalId: one, status: "accepted", unchanged: true, restsOn: three },
    { proposalId: two, status: "open", revisionNumber: 2, title: "Second", restsOn: one },
  ]);
  const shown = await person("show", { id: one });
  expect(shown.stack.map(({ id }) => id)).toEqual([three, one, two]);
  expect(shown.revisions).toMatchObject([{ description: "Because." }]);

  repo.git("reset", "--hard", "HEAD~2");
  commit("One", { "a.txt": `top\n${numbered({ 3: "changed" })}` });
  expect(await stack()).toMatchObject([{ proposalId: three }, { proposalId: one, status: "open" }]);
  expect((await person("show", { id: two })).status).toBe("withdrawn");
});

test("nothing lands before what it rests on, and the stack goes on from what landed", async () => {
  const { repo, person, decide, stack, first } = await openStack();
  await decide(first[2], "accepted");
  await decide(first[0], "accepted");
  repo.git("switch", "main");
  const land = person("land", { proposal: first[2].proposalId });
  expect(await refusal(land)).toBe("RESTS_ON_UNLANDED");
  expect((await person("land.all")).results).toMatchObject([
    { title: "One", created: true },
    { title: "Three", status: "accepted", error: { code: "RESTS_ON_UNLANDED" } },
  ]);

  repo.git("rebase", "main", "work");
  expect(idsOf(await stack())).toEqual(idsOf(first.slice(1)));
  await decide(first[1], "accepted");
  repo.git("switch", "main");
  await person("land.all");
  expect(repo.git("log", "--format=%s")).toBe("Three\nTwo\nOne\nStart");
  expect(await person("gate", { range: "HEAD~3.." })).toMatchObject({ ok: true });
  expect((await person("inbox", { toLand: true })).items).toEqual([]);
});

test("a branch with a merge, or with no commit, is no stack", async () => {
  const { repo, upstream, stack } = await openStack();
  upstream({ "d.txt": "d\n" });
  repo.git("merge", "--no-edit", "main");
  expect(await refusal(stack())).toBe("INVALID_INPUT");
  repo.git("reset", "--hard", "main");
  expect(await refusal(stack())).toBe("NOTHING_TO_PROPOSE");
});
