import { expect, test } from "vitest";
import { captured } from "../../../test/support/capture.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";

function commitFile(repo, name) {
  repo.write({ [name]: `${name}\n` });
  return repo.commit(name);
}

/** On `feature`, one commit ahead of the fork, with `main` one commit ahead of it too. */
function diverged() {
  const repo = repository({ start: "" });
  const fork = repo.git("rev-parse", "HEAD");
  const main = commitFile(repo, "theirs");
  repo.git("switch", "--create", "feature", fork);
  commitFile(repo, "mine");
  return { repo, fork, main };
}

test("a clean feature branch is compared with its merge base, an edited one with HEAD", async () => {
  const { repo, fork } = diverged();
  expect(await captured(repo.root)).toMatchObject({ base: fork, paths: ["mine"] });
  repo.write({ edit: "x" });
  expect((await captured(repo.root)).paths).toEqual(["edit"]);
  expect((await captured(repo.root, { base: "main" })).paths).toEqual(["edit", "mine"]);
});

test("the remote says which branch is the default, and objectId is the same in a clone", async () => {
  const { repo } = diverged();
  const { objectId } = await captured(repo.root);
  repo.git("branch", "--move", "main", "develop");
  repo.git("switch", "develop");
  const clone = scratchFolder();
  repo.git("clone", ".", clone);
  repo.git("-C", clone, "switch", "feature");
  expect(await captured(clone)).toMatchObject({ objectId, paths: ["mine"] });
});

test("two dots compare the ends of a range, three start at the merge base", async () => {
  const { repo } = diverged();
  repo.write({ uncommitted: "x" });
  expect((await captured(repo.root, { range: "main..feature" })).paths).toEqual(["mine", "theirs"]);
  expect((await captured(repo.root, { range: "main..." })).paths).toEqual(["mine"]);
});

test("a later revision still shows the work that was committed meanwhile", async () => {
  const repo = repository({ start: "" });
  repo.write({ first: "1" });
  const earlier = await captured(repo.root);
  repo.commit();
  expect((await captured(repo.root, { earlier })).objectId).toBe(earlier.objectId);
  repo.write({ second: "2" });
  expect((await captured(repo.root, { earlier })).paths).toEqual(["first", "second"]);
});

test.each(["rebase", "merge"])("after a %s, main's work stays out of a revision", async (verb) => {
  const { repo, main } = diverged();
  const earlier = await captured(repo.root);
  repo.git(verb, "main");
  repo.write({ edit: "x" });
  expect(await captured(repo.root, { earlier })).toMatchObject({
    base: main,
    paths: ["edit", "mine"],
  });
});

test("a base chosen further back than the fork is kept", async () => {
  const { repo, fork } = diverged();
  repo.git("rebase", "main");
  const earlier = await captured(repo.root, { base: fork });
  commitFile(repo, "more");
  expect((await captured(repo.root, { earlier })).paths).toEqual(["mine", "more", "theirs"]);
});

test("work amended into the base commit still shows", async () => {
  const { repo, fork } = diverged();
  repo.write({ edit: "x" });
  const earlier = await captured(repo.root);
  repo.git("add", "edit");
  repo.git("commit", "--amend", "--no-edit");
  expect(await captured(repo.root, { earlier })).toMatchObject({
    base: fork,
    paths: ["edit", "mine"],
  });
});

test("a named base that lags its upstream leaves the upstream's work out", async () => {
  const origin = repository({ start: "" });
  origin.git("branch", "release");
  const clone = scratchFolder();
  origin.git("clone", ".", clone);
  const git = (...args) => origin.git("-C", clone, ...args);
  git("branch", "--track", "release", "origin/release");
  git("branch", "--unset-upstream", "main");
  for (const base of ["main", "release"]) {
    origin.git("switch", base);
    const ahead = commitFile(origin, `theirs-on-${base}`);
    git("fetch");
    git("switch", "--create", `work-on-${base}`, `origin/${base}`);
    git("mv", "start", "mine");
    git("commit", "--message", "Mine");
    expect(await captured(clone, { base })).toMatchObject({ base: ahead, paths: ["mine"] });
  }
});
