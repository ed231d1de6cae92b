import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { AGENT, PERSON } from "../../../test/support/cli.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { openReview } from "../../../test/support/review.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { familyStore } from "../../store/workspace/clone.ts";
import { findPlace } from "../../store/workspace/place.ts";
import { families, forget, link, move, unlink } from "./family.ts";
import { migrate, setMode } from "./worktree.ts";

const at = (cwd) => ({ cwd, actor: PERSON });
const statusAt = async (cwd) => (await openTestStore(cwd)).person("status");
const note = async (cwd, body = "Text") =>
  (await openTestStore(cwd)).person("doc.new", { title: "Note", body });

function worktreeOf(repo) {
  const folder = join(scratchFolder(), "tree");
  repo.git("worktree", "add", "--quiet", "--detach", folder);
  return folder;
}

test("an ephemeral worktree keeps its own history out of git, until it is migrated", async () => {
  const repo = repository({ "a.txt": "a\n" });
  const tree = worktreeOf(repo);
  const { store } = await setMode(at(tree), "ephemeral");
  await note(tree);
  expect([
    (await statusAt(repo.root)).eventCount,
    repo.git("-C", tree, "status", "--porcelain"),
  ]).toEqual([0, ""]);
  expect(await refusal(setMode(at(tree), "shared"))).toBe("LEFTOVER_STORE");

  const { eventSetHash } = await statusAt(tree);
  expect(await migrate(at(tree), {})).toMatchObject({ eventSetHash, kept: store });
  expect(await statusAt(tree)).toEqual(await statusAt(repo.root));
  expect(await migrate(at(tree), { retireSource: true })).toMatchObject({ created: 0, kept: null });
  expect(existsSync(store)).toBe(false);
});

test("a store left from before `git init` is an error, and a committed one is never adopted", async () => {
  const plain = scratchFolder();
  await note(plain);
  const repo = repository();
  cpSync(plain, repo.root, { recursive: true });
  expect(await refusal(findPlace(repo.root))).toBe("LEFTOVER_STORE");
  repo.git("add", "--force", ".");
  repo.commit();
  expect(await refusal(migrate(at(repo.root), {}))).toBe("INVALID_INPUT");
  expect(await refusal(setMode(at(repo.root), "ephemeral"))).toBe("INVALID_INPUT");
});

test("linked clones share one store in every worktree, and decisions and settings survive", async () => {
  const { repo, person, revision, proposal } = await openReview();
  await person("decide", { revision, value: "accepted" });
  await person("trust.set", { ref: "main" });
  const other = repository({ "b.txt": "b\n" });
  expect(await refusal(link({ cwd: repo.root, actor: AGENT }, "shop", {}))).toBe("PERSON_REQUIRED");
  expect(await refusal(link(at(repo.root), "../shop", {}))).toBe("INVALID_INPUT");
  for (const { root } of [repo, other]) await link(at(root), "Shop", {});

  const sibling = await openTestStore(worktreeOf(other));
  expect(await sibling.person("proposal", { id: proposal })).toMatchObject({ status: "accepted" });
  expect((await sibling.person("trust")).ref).toBe("refs/heads/main");
  expect(await refusal(link(at(other.root), "another", {}))).toBe("ALREADY_LINKED");
  expect(await refusal(forget(at(repo.root), "shop", true))).toBe("FAMILY_IN_USE");

  expect(await unlink(at(other.root))).toMatchObject({ created: 2 });
  rmSync(repo.root, { recursive: true });
  expect(await forget(at(other.root), "shop", false)).toMatchObject({
    eventCount: 2,
    forgotten: false,
  });
  expect(await families()).toMatchObject([{ name: "shop", clones: [] }]);
  await forget(at(other.root), "shop", true);
  expect([await families(), (await statusAt(other.root)).eventCount]).toEqual([[], 2]);
});

test("a family that is gone is an error, never a new store", async () => {
  const { root } = repository({ "a.txt": "a\n" });
  await link(at(root), "lost", {});
  rmSync(familyStore("lost"), { recursive: true });
  expect([await refusal(findPlace(root)), existsSync(familyStore("lost"))]).toEqual([
    "FAMILY_FORGOTTEN",
    false,
  ]);
  await unlink(at(root));
  expect((await statusAt(root)).eventCount).toBe(0);
});

test("damage or a secret stops a link before anything is switched or deleted", async () => {
  const { repo, workspace } = await openReview();
  const attempt = () => refusal(link(at(repo.root), "refused", { retireSource: true }));
  await note(repo.root, ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_"));
  expect(await attempt()).toBe("SECRET_FOUND");
  const db = new DatabaseSync(join(workspace.place.store, "ledger.sqlite"));
  db.exec("DELETE FROM contents WHERE rowid = 1");
  db.close();
  expect(await attempt()).toBe("VERIFY_FAILED");
  expect((await statusAt(repo.root)).store).toBe(workspace.place.store);
});

test("a moved ledger keeps its hashes, its order and its erasures", async () => {
  const { repo, person, proposal } = await openReview();
  await person("erase", { id: (await person("comment", { proposal, message: "Oops" })).commentId });
  const [{ checkpoint }, before] = [await person("checkpoint"), await person("rebuild")];
  const folder = scratchFolder();
  expect(await move(at(repo.root), folder)).toMatchObject({ switched: true, store: folder });
  const moved = await openTestStore(repo.root);
  expect([moved.workspace.place.store, await moved.person("rebuild")]).toEqual([folder, before]);
  expect((await moved.person("verify", { checkpoint })).problems).toEqual([]);
  expect((await moved.person("compact")).dropped).toBe(0);
});

test("an erasure reaches every store that the ledger has left, and a restored backup", async () => {
  const { repo, person, proposal, workspace } = await openReview();
  const { commentId: id } = await person("comment", { proposal, message: "The code is 4711xyz" });
  const [first, second, file] = [scratchFolder(), scratchFolder(), join(scratchFolder(), "copy")];
  await person("backup", { file });
  await person("export", { folder: scratchFolder() });
  for (const folder of [first, second]) await move(at(repo.root), folder);
  const holding = () =>
    [workspace.place.store, first, second].filter((store) =>
      readdirSync(store, { withFileTypes: true }).some(
        (each) => each.isFile() && readFileSync(join(store, each.name)).includes("4711xyz"),
      ),
    );
  expect(holding()).toHaveLength(3);

  const moved = await openTestStore(repo.root);
  expect((await moved.person("erase", { id, message: "Private" })).left).toEqual(["sent"]);
  expect(await moved.person("compact")).toMatchObject({ dropped: 1, backups: [file] });
  expect(holding()).toEqual([]);

  await unlink(at(repo.root));
  await (await openTestStore(repo.root)).person("restore", { file, replace: true });
  const restored = await openTestStore(repo.root);
  expect(JSON.stringify(await restored.person("proposal", { id: proposal }))).not.toContain(
    "4711x",
  );
  expect((await restored.person("verify")).problems).toEqual([]);
});

test("sources, remotes and the webhook follow a ledger into a new store, and tokens do not", async () => {
  const { repo, person } = await openReview();
  await person("source.add", { module: "git" });
  await person("remote.add", { name: "team", address: scratchFolder() });
  await person("webhook.set", { url: "http://127.0.0.1:1/hook" });
  await person("token.create", { actor: AGENT });
  const settings = (run) =>
    Promise.all(["source.list", "remote.list", "webhook.status"].map((name) => run(name)));
  const before = await settings(person);
  await move(at(repo.root), scratchFolder());
  const moved = await openTestStore(repo.root);
  expect(await settings(moved.person)).toEqual(before);
  expect((await moved.person("token.list")).tokens).toEqual([]);
});
