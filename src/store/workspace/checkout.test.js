import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT } from "../../../test/support/cli.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { asHere } from "../../../test/support/in-process.js";
import { worktreeNamed } from "../../agents/worktree.ts";

/** A checkout with an edit, and an ignored folder in it. */
function outerCheckout() {
  const repo = repository({ ".gitignore": "nested/\n", "a.txt": "a\n" });
  repo.write({ "a.txt": "edited\n", "nested/src/b.txt": "b\n" });
  return { repo, nested: join(repo.root, "nested") };
}

test.for([
  ["GIT_FAILED", /safe\.directory/, { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" }],
  ["GIT_MISSING", /git/, { PATH: "" }],
])(
  "a checkout that git does not open gives %s, and no second ledger",
  async ([code, cause, env]) => {
    const { repo } = outerCheckout();
    const { error } = await asHere(repo.root, AGENT, env)("remember", "Tabs");
    expect(error).toMatchObject({ code, message: expect.stringMatching(cause) });
    expect(existsSync(join(repo.root, ".countersign"))).toBe(false);
  },
);

test.for([
  ["a jj workspace", /jj workspace/, (nested) => mkdirSync(join(nested, ".jj"))],
  [
    "a worktree whose clone is gone",
    /not a git repository/,
    (nested) => writeFileSync(join(nested, ".git"), "gitdir: ../gone\n"),
  ],
  [
    "a damaged repository",
    /damaged/,
    (nested, repo) => {
      repo.git("init", "--quiet", nested);
      rmSync(join(nested, ".git/HEAD"));
    },
  ],
])("in %s, the checkout around it is not used instead", async ([, cause, prepare]) => {
  const { repo, nested } = outerCheckout();
  prepare(nested, repo);
  const { error } = await asHere(join(nested, "src"), AGENT)("propose", "-m", "Edit");
  expect(error.message).toMatch(cause);
  await expect(worktreeNamed(repo.root, "nested")).rejects.toThrow(cause);
  expect(existsSync(join(repo.root, ".git/countersign"))).toBe(false);
});

test("jj beside git, an empty .git and a ceiling change nothing", async () => {
  const { repo, nested } = outerCheckout();
  const storeAt = async (cwd, env) => (await asHere(cwd, AGENT, env)("status")).store;
  const plain = scratchFolder();
  for (const folder of [join(repo.root, ".jj"), join(nested, ".git"), join(plain, ".git")])
    mkdirSync(folder);
  expect(await storeAt(nested)).toBe(join(repo.root, ".git/countersign"));
  expect(await storeAt(plain)).toBe(join(plain, ".countersign/data"));
  expect(await storeAt(nested, { GIT_CEILING_DIRECTORIES: repo.root })).toBe(
    join(nested, ".countersign/data"),
  );
});
