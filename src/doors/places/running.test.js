import { existsSync, readdirSync, readlinkSync, rmSync } from "node:fs";
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { AGENT, PERSON } from "../../../test/support/cli.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { asHere } from "../../../test/support/in-process.js";
import { startMcp } from "../../../test/support/mcp.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { positions } from "../../store/workspace/watch.ts";
import { openCountersign } from "../library/index.ts";
import { openStore } from "../operations/open.ts";
import { invokeNamed } from "../operations/registry.ts";
import { link, move, unlink } from "./family.ts";
import { migrate, setMode } from "./worktree.ts";

const at = (cwd) => ({ cwd, actor: PERSON });
const family = () => `family-${crypto.randomUUID()}`;
const remember = ({ agent }, text) => agent("remember", { text }, { requestId: text });
const holds = async ({ workspace }, id) => Boolean(await workspace.ledger.findById(id));

/** Each prepares a clone, and returns the change to make while its store is open. */
const CHANGES = {
  link: (cwd) => () => link(at(cwd), family(), {}),
  "link --retire-source": (cwd) => () => link(at(cwd), family(), { retireSource: true }),
  move: (cwd) => () => move(at(cwd), scratchFolder()),
  async unlink(cwd) {
    await link(at(cwd), family(), {});
    return () => unlink(at(cwd));
  },
  async "migrate --retire-source"(cwd) {
    await setMode(at(cwd), "ephemeral");
    return () => migrate(at(cwd), { retireSource: true });
  },
};

/** Writes without pause, from before `change` until it is refused, and lists what was acknowledged. */
async function writeDuring(store, change) {
  const acknowledged = [(await remember(store, "Before")).revisionId];
  const writing = (async () => {
    for (;;) {
      acknowledged.push((await remember(store, `Fact ${acknowledged.length}`)).revisionId);
      await new Promise(setImmediate);
    }
  })();
  const [result, code] = await Promise.all([change(), refusal(writing)]);
  return { acknowledged, result, code };
}

test.for(Object.keys(CHANGES))("%s loses no write of a running process", async (name) => {
  const { root } = repository({ "a.txt": "a\n" });
  const change = await CHANGES[name](root);
  const running = await openTestStore(root);
  const { acknowledged, code } = await writeDuring(running, change);
  expect([code, await refusal(running.agent("inbox"))]).toEqual(["STORE_MOVED", "STORE_MOVED"]);
  expect(await refusal(remember(running, "Before"))).toBe("STORE_MOVED");
  expect(existsSync(running.workspace.place.store)).toBe(!name.includes("retire"));
  const now = await openTestStore(root);
  for (const id of acknowledged) expect(await holds(now, id)).toBe(true);
});

test("a write that commits after the switch is not acknowledged, and a wait ends", async () => {
  const { root } = repository({ "a.txt": "a\n" });
  const running = await openTestStore(root);
  const watching = positions(running.workspace, new AbortController().signal);
  await watching.next();
  const waiting = refusal(watching.next());
  await running.agent("inbox");
  const { log } = running.workspace.ledger;
  const { append } = log;
  vi.spyOn(log, "append").mockImplementationOnce((batch) => {
    // The commit is queued, and the store goes before it runs.
    const appending = append(batch);
    rmSync(running.workspace.place.store, { recursive: true });
    return appending;
  });
  expect([await refusal(remember(running, "Late")), await waiting]).toEqual([
    "STORE_MOVED",
    "STORE_MOVED",
  ]);
});

test("a store that is named outright and written to is not retired", async () => {
  const { root } = repository({ "a.txt": "a\n" });
  const workspace = await openStore(root, join(root, ".git/countersign"));
  onTestFinished(() => workspace.close());
  let written;
  const rename = fs.rename;
  spyOnFiles("rename", async (from, to) => {
    if (from === workspace.place.store)
      written ??= await invokeNamed(
        "remember",
        { workspace, cwd: root, actor: AGENT },
        { text: "Late" },
      );
    return rename(from, to);
  });
  const name = family();
  expect(await refusal(link(at(root), name, { retireSource: true }))).toBe("STORE_BUSY");
  expect(await link(at(root), name, { retireSource: true })).toMatchObject({ kept: null });
  expect(await holds(await openTestStore(root), written.revisionId)).toBe(true);
});

test("a restore keeps every acknowledged write in its .bak, and stops a running process", async () => {
  const running = await openTestStore();
  const [restoring, file] = [await openTestStore(running.cwd), join(scratchFolder(), "backup")];
  await restoring.person("backup", { file });
  const { acknowledged, result, code } = await writeDuring(running, () =>
    restoring.person("restore", { file, replace: true }),
  );
  expect(code).toBe("STORE_MOVED");
  await restoring.person("restore", { file: result.replaced, replace: true });
  for (const id of acknowledged) expect(await holds(restoring, id)).toBe(true);
});

test("an MCP server and the library follow the store, and make no new one", async () => {
  const { root } = repository({ "a.txt": "a\n" });
  const [run, file] = [asHere(root, PERSON), join(scratchFolder(), "backup")];
  const [mcp, library] = [await startMcp(root), await openCountersign({ cwd: root, actor: AGENT })];
  onTestFinished(() => library.close());
  async function waitingAfterWrites(text) {
    await mcp.call("remember", { text: `${text}, over MCP` });
    await library.run("remember", { text: `${text}, by the library` });
    return (await run("inbox")).items.length;
  }
  expect(await waitingAfterWrites("First")).toBe(2);
  await run("backup", file);
  await run("store", "link", family(), "--retire-source");
  expect(await waitingAfterWrites("Linked")).toBe(4);
  await run("restore", file, "--replace");
  expect(await waitingAfterWrites("Restored")).toBe(4);

  await run("store", "unlink");
  await library.run("status");
  rmSync(join(root, ".git/countersign"), { recursive: true });
  expect(await refusal(library.run("remember", { text: "Deleted" }))).toBe("STORE_MOVED");
});

function spyOnFiles(name, replacement) {
  const spy = vi.spyOn(fs, name).mockImplementation(replacement);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}

function openFilesUnder(path) {
  const targetOf = (link) => (existsSync(link) ? readlinkSync(link) : "");
  return readdirSync("/proc/self/fd")
    .map((fd) => targetOf(`/proc/self/fd/${fd}`))
    .filter((file) => file === path || file.startsWith(`${path}/`));
}

// Windows refuses both, and Linux is where a process can list its open files.
test.runIf(process.platform === "linux")(
  "nothing is renamed or removed while it is open",
  async () => {
    const { root } = repository({ "a.txt": "a\n" });
    const [run, file] = [asHere(root, PERSON), join(scratchFolder(), "backup")];
    const [touched, open] = [[], []];
    for (const name of ["rename", "rm"]) {
      const real = fs[name];
      spyOnFiles(name, (path, ...rest) => {
        touched.push(path);
        open.push(...openFilesUnder(path));
        return real(path, ...rest);
      });
    }
    const name = family();
    for (const command of [
      "store mode ephemeral",
      "remember Tabs",
      `backup ${file}`,
      `restore ${file} --replace`,
      "rebuild",
      "store migrate --retire-source",
      `store link ${name} --retire-source`,
      "store unlink",
      `store forget ${name} --yes`,
    ]) {
      expect(await run(...command.split(" ")), command).toMatchObject({ exit: 0 });
    }
    expect(touched).toContain(join(root, ".git/countersign"));
    expect(open).toEqual([]);
  },
);
