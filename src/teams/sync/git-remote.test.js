import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/folders.js";
import { runHere } from "../../../test/support/in-process.js";
import {
  bareRepository,
  openFactReview,
  plainText,
  setHashOf,
  textInGit,
} from "../../../test/support/replicas.js";
import { openTestStore } from "../../../test/support/store.js";
import { erasedHashes } from "../../store/views/erased.ts";
import { openGitRemote } from "./git-remote.ts";
import { LEDGER_REF } from "./mirror.ts";

const SECRET = "The door code is 4711";
const gitIn = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "latin1" });
const historyOf = (remote) => textInGit(remote, LEDGER_REF);

/** Every object, whether or not a ref leads to it. */
function inMirrors({ workspace }) {
  const folder = join(workspace.place.store, "mirrors");
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => objectsIn(join(folder, name)))
    .join();
}

function objectsIn(cwd) {
  const all = gitIn(cwd, "cat-file", "--batch-all-objects", "--batch");
  return [...all.matchAll(/\w{40,64} blob (\d+)\n/g)].map(({ 0: line, 1: size, index }) => {
    const bytes = all.substr(index + line.length, Number(size));
    try {
      return plainText(".pack", Buffer.from(bytes, "latin1"));
    } catch {
      return bytes;
    }
  });
}

async function leaked(remote = bareRepository()) {
  const [one, two] = [await openFactReview(), await openTestStore()];
  const sync = (store, more) => store.person("sync", { remote, ...more });
  const remark = (store, message) => store.person("comment", { proposal: one.proposal, message });
  const { commentId } = await remark(one, SECRET);
  await sync(one);
  await sync(two);
  return { one, two, remote, sync, remark, erase: () => one.person("erase", { id: commentId }) };
}

test.each(["sha1", "sha256"])(
  "an erasure leaves the history of a %s remote and the mirror, and no event does",
  async (format) => {
    const remote = scratchFolder();
    gitIn(remote, "init", "--quiet", "--bare", `--object-format=${format}`);
    const { one, two, sync, remark, erase } = await leaked(remote);
    for (const text of [historyOf(remote), inMirrors(one)]) expect(text).toContain(SECRET);
    await remark(two, "Sent before the history is replaced");
    await sync(two);
    await remark(two, "Sent afterwards");
    await erase();
    await one.person("compact");
    await sync(one, { pull: true });
    expect(inMirrors(one)).not.toContain(SECRET);
    await sync(one);
    expect(historyOf(remote) + inMirrors(one)).not.toContain(SECRET);

    expect(await sync(two)).toMatchObject({ sent: 1, received: 1, problems: [] });
    expect(await sync(one)).toMatchObject({ sent: 0, received: 1, problems: [] });
    expect(await setHashOf(one)).toBe(await setHashOf(two));
    expect(historyOf(remote) + inMirrors(one)).not.toContain(SECRET);
    // The history is replaced once, and then grows again.
    expect(gitIn(remote, "rev-list", "--count", LEDGER_REF)).toBe("2\n");
  },
);

test("a history is not replaced once someone has added to it", async () => {
  const { one, two, remote, sync, remark, erase } = await leaked();
  await erase();
  const slow = await openGitRemote({ workspace: one.workspace }, { name: remote, url: remote });
  await slow.dropContent(erasedHashes(await one.workspace.db.refresh()));
  await remark(two, "In between");
  await sync(two);
  await expect(slow.publish()).rejects.toMatchObject({ code: "REMOTE_MOVED" });
  await slow.close();
  await sync(one);
  expect(historyOf(remote)).toContain("In between");
  expect(historyOf(remote)).not.toContain(SECRET);
});

test("an erasure that is not trusted replaces nothing", async () => {
  const { one, two, remote, sync, erase } = await leaked();
  await erase();
  const folder = join(scratchFolder(), "bundle");
  await one.person("export", { folder });
  await two.person("trust.set", { requireEnrolled: true });
  await two.person("import", { folder });
  await sync(two);
  expect(historyOf(remote)).toContain(SECRET);
});

test("erase says when the text has already left", async () => {
  const { one, two, remark } = await leaked();
  await remark(one, "Never sent");
  expect((await one.person("erase.preview", { text: "Never sent" })).left).toEqual([]);
  expect((await two.person("erase.preview", { text: SECRET })).left).toEqual(["received"]);
  const { stdout } = await runHere(one.cwd, ["erase", "--text", SECRET, "--yes"]);
  expect(stdout).toMatch(/already left this store: a sync[^]*needs revoking/);
});
