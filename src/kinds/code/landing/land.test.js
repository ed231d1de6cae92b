import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../../../../test/support/folders.js";
import { numbered, openBranch } from "../../../../test/support/rounds.js";
import { openTestStore, refusal } from "../../../../test/support/store.js";

test("only the revision is committed, once, and other work stays as it was", async () => {
  const { repo, agent, propose, decide } = await openBranch({
    "a.txt": numbered(),
    "b.txt": "b\n",
    "c.txt": "c\n",
    gone: "gone\n",
  });
  repo.git("mv", "a.txt", "größe.txt");
  rmSync(join(repo.root, "gone"));
  const proposed = await propose(
    { 'say "hi".bin': Buffer.from([0, 255]) },
    { title: "Move", description: "Because." },
  );
  const land = () => agent("land", { proposal: proposed.proposalId });
  expect(await refusal(land())).toBe("NOT_ACCEPTED");
  await decide(proposed, "accepted");
  repo.write({
    "b.txt": "staged\n",
    "c.txt": "edited\n",
    "d.txt": "untracked\n",
    ".git/hooks/pre-commit": "#!/bin/sh\ngit add --all\n",
  });
  chmodSync(join(repo.root, ".git/hooks/pre-commit"), 0o755);
  repo.git("add", "b.txt");

  const { commit } = await land();
  expect(repo.git("log", "-1", "--format=%H %B")).toBe(
    `${commit} Move\n\nBecause.\n\nCountersign-Revision: ${proposed.revisionId}`,
  );
  expect(repo.git("status", "--short")).toBe("M  b.txt\n M c.txt\n?? d.txt");
  expect((await agent("propose", { range: "HEAD~..HEAD", new: true })).objectId).toBe(
    proposed.objectId,
  );
  expect(await land()).toMatchObject({ commit, created: false });
});

test("an edit since the acceptance, or a commit that conflicts with it, is refused", async () => {
  const { repo, agent, propose, decide } = await openBranch();
  const proposed = await propose({ "b.txt": "B\n" });
  await decide(proposed, "accepted");
  const land = () => refusal(agent("land", { proposal: proposed.proposalId }));
  repo.write({ "b.txt": "B \n" });
  expect(await land()).toBe("CONTENT_DIFFERS");
  const head = repo.commit();
  repo.write({ "b.txt": "B\n" });
  expect(await land()).toBe("STALE_BASE");
  expect(repo.git("rev-parse", "HEAD")).toBe(head);
});

test("a file that also holds other edits lands its accepted part, and keeps the rest", async () => {
  const { repo, agent, propose, decide } = await openBranch();
  const proposed = await propose({
    "a.txt": `${numbered({ 3: "accepted" })}accepted\n`,
    "new.txt": "one\ntwo\n",
  });
  await decide(proposed, "accepted");
  const mine = {
    "a.txt": `${numbered({ 3: "accepted", 9: "mine" })}mine\naccepted\n`,
    "new.txt": "one\nmine\ntwo\n",
  };
  repo.write(mine);
  await agent("land", { proposal: proposed.proposalId });
  for (const [path, text] of Object.entries(mine))
    expect(readFileSync(join(repo.root, path), "utf8")).toBe(text);
  expect(repo.git("diff", "--numstat")).toBe("2\t1\ta.txt\n1\t0\tnew.txt");
  expect(repo.git("diff", "--staged")).toBe("");
  expect(await agent("gate")).toMatchObject({ ok: true, commits: [{ by: "revision" }] });
});

test("what an author had not yet committed completes the series", async () => {
  const { repo, agent, propose, decide } = await openBranch();
  await propose({ "b.txt": "first\n" });
  repo.commit();
  const proposed = await propose({ "b.txt": "second\n" });
  await decide(proposed, "accepted");
  await agent("land", { proposal: proposed.proposalId });
  expect(await agent("gate")).toMatchObject({
    ok: true,
    commits: [{ by: "series" }, { by: "series" }],
  });
});

test("a staged revision lands from the index, also as the first commit", async () => {
  const repo = repository();
  const { agent, person } = await openTestStore(repo.root);
  repo.write({ "a.txt": "staged\n" });
  repo.git("add", "a.txt");
  repo.write({ "a.txt": "staged\nnot yet\n" });
  const { revisionId } = await agent("propose", { staged: true });
  await person("decide", { revision: revisionId, value: "accepted" });
  await agent("land", { proposal: revisionId });
  expect([repo.git("show", "HEAD:a.txt"), repo.git("diff", "--numstat")]).toEqual([
    "staged",
    "1\t0\ta.txt",
  ]);
  expect(await agent("gate")).toMatchObject({
    ok: true,
    base: null,
    commits: [{ by: "revision" }],
  });
});

async function openAccepted() {
  const branch = await openBranch();
  const proposed = await branch.propose({ "b.txt": "B\n" });
  await branch.decide(proposed, "accepted");
  return { ...branch, land: () => branch.agent("land", { proposal: proposed.proposalId }) };
}

test("nothing lands on a detached head, in a rebase, or over a version that is only staged", async () => {
  const { repo, land } = await openAccepted();
  repo.git("switch", "--detach");
  expect(await refusal(land())).toBe("DETACHED_HEAD");
  repo.git("switch", "work");

  repo.git("restore", ".");
  expect(() => repo.git("rebase", "--root", "--exec", "false")).toThrow();
  repo.write({ "b.txt": "B\n" });
  await expect(land()).rejects.toMatchObject({ hint: expect.stringContaining("rebase --abort") });
  repo.git("rebase", "--abort");

  repo.write({ "b.txt": "only staged\n" });
  repo.git("add", "b.txt");
  repo.write({ "b.txt": "B\n" });
  expect(await refusal(land())).toBe("CONTENT_DIFFERS");
  expect(repo.git("show", ":b.txt")).toBe("only staged");
  repo.git("restore", "--staged", "b.txt");
  expect(await land()).toMatchObject({ branch: "work", commit: repo.git("rev-parse", "work") });
});

test("landing runs no hook", async () => {
  const { repo, land } = await openAccepted();
  const log = join(repo.root, ".git", "hooks-run");
  for (const hook of ["reference-transaction", "post-index-change", "post-commit", "monitor"]) {
    repo.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\necho ${hook} >> '${log}'\n` });
    chmodSync(join(repo.root, ".git/hooks", hook), 0o755);
  }
  repo.git("config", "core.fsmonitor", ".git/hooks/monitor");
  expect(await land()).toMatchObject({ created: true });
  expect(existsSync(log)).toBe(false);
});

test("nothing lands while a merge is unfinished", async () => {
  const { repo, land, upstream } = await openAccepted();
  repo.git("restore", ".");
  upstream({ "c.txt": "c\n" });
  repo.git("merge", "--no-commit", "--no-ff", "main");
  await expect(land()).rejects.toMatchObject({ hint: expect.stringContaining("merge --abort") });
});

test("commits are signed if git is set to, and a file in Git LFS needs its real bytes", async () => {
  const { repo, agent, propose, decide } = await openBranch();
  const key = join(repo.root, ".git", "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  const settings = { "gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": "true" };
  for (const setting of Object.entries(settings)) repo.git("config", ...setting);
  repo.git("config", "filter.lfs.clean", "git hash-object --stdin");
  const files = { ".gitattributes": "*.bin filter=lfs\n", "big.bin": "big\n" };
  const proposed = await propose(files);
  await decide(proposed, "accepted");
  const land = () => agent("land", { proposal: proposed.proposalId });
  rmSync(join(repo.root, "big.bin"));
  expect(await refusal(land())).toBe("CONTENT_UNAVAILABLE");
  repo.write(files);
  await land();
  expect(repo.git("cat-file", "commit", "HEAD")).toContain("BEGIN SSH SIGNATURE");
});
