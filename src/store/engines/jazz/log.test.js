import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { AGENT, as, CLI, PERSON, run } from "../../../../test/support/cli.js";
import { scratchFolder } from "../../../../test/support/folders.js";
import { lacksJazz, straightAt } from "../../../../test/support/jazz.js";
import { open } from "../../../../test/support/jazz-log.js";
import { filesUnder } from "../../../../test/support/replicas.js";
import { batchOf, content, entry, times } from "../../log/conformance/samples.ts";
import { parseAddress, SECRET_VARIABLE } from "./address.ts";
import { Database } from "./database.ts";
import { rowId } from "./tables.ts";
import { findJazz } from "./thread.ts";

const root = new URL("../../../../", import.meta.url);
const { peerDependencies } = JSON.parse(readFileSync(new URL("package.json", root)));
const wanted = `jazz-tools@${peerDependencies["jazz-tools"]}`;

async function newStore(folder = scratchFolder()) {
  const log = await open(`jazz:${folder}`);
  onTestFinished(() => log.close());
  return { folder, place: `jazz:${folder}`, log };
}

test("without Jazz, the error gives the command that installs it", async () => {
  const cwd = scratchFolder();
  cpSync(join(dirname(CLI), "program.cjs"), join(cwd, "program.cjs"));
  cpSync(CLI, join(cwd, "cli.cjs"));
  mkdirSync(join(cwd, "node_modules"));
  const driver = "node_modules/@photostructure";
  symlinkSync(new URL(driver, root), join(cwd, driver), "junction");
  const args = ["cli.cjs", "--json", "--store", "jazz:evidence", "status"];
  const env = { ...process.env, NODE_PATH: "" };
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env }).catch(
    (failure) => failure,
  );
  const { error } = JSON.parse(stdout);
  expect(error.code).toBe("ENGINE_MISSING");
  expect(error.hint).toMatch(/npm install .*home.engines" .*jazz-tools@/);
  expect(error.hint.endsWith(wanted)).toBe(true);
});

test("another version of Jazz is refused", () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "node_modules/jazz-tools"), { recursive: true });
  writeFileSync(join(folder, "node_modules/jazz-tools/package.json"), '{"version":"0.20.1"}');
  expect(() => findJazz(folder)).toThrow("Jazz 0.20.1 is installed");
});

test.for([
  ["jazz://jazz.invalid/app", "INVALID_INPUT", "malformed"],
  ["jazz:https://jazz.invalid", "INVALID_INPUT", "malformed"],
  ["jazz:https://admin:hunter2@jazz.invalid/app", "INVALID_INPUT", "malformed"],
  ["jazz:https://jazz.invalid/app?secret=hunter2", "INVALID_INPUT", "malformed"],
  ["jazz:http://jazz.invalid/app", "INVALID_INPUT", "not encrypted"],
  ["jazz:https://jazz.invalid/app", "STORE_DENIED", "needs a secret"],
])("%s is refused before anything is sent", ([address, code, cause]) => {
  delete process.env[SECRET_VARIABLE];
  const message = expect.stringMatching(new RegExp(`^(?!.*hunter2).*${cause}`));
  expect(() => parseAddress(address)).toThrow(expect.objectContaining({ code, message }));
});

describe.skipIf(lacksJazz)("a Jazz store in a folder", () => {
  test("writers that wait together share a commit, and readers a query", async () => {
    const { log } = await newStore();
    const spies = ["commit", "select"].map((method) => vi.spyOn(Database.prototype, method));
    onTestFinished(() => vi.restoreAllMocks());
    const contents = times(30, (n) => content(`comment ${n}`));
    await Promise.all(
      contents.map((it) => log.append({ entries: [entry(it.hash)], contents: [it] })),
    );
    spies[1].mockClear();
    const found = await Promise.all(contents.map(({ hash }) => log.getContent(hash)));
    expect(found.map((bytes) => Buffer.from(bytes))).toEqual(contents.map(({ bytes }) => bytes));
    for (const spy of spies) expect(spy).toHaveBeenCalledOnce();
  });

  test("two logs of one process take turns, and one outlives the other", async () => {
    const { folder, log } = await newStore();
    const { log: other } = await newStore(folder);
    await Promise.all([log, other].map((it, n) => it.append(batchOf(entry(`${n}`)))));
    await other.close();
    expect(await log.append(batchOf(entry("last")))).toEqual([{ position: 3, created: true }]);
  });

  test("NOT KEPT, as Jazz keeps a row's history: dropped content leaves the files", async () => {
    const { folder, log } = await newStore();
    const word = randomBytes(16).toString("hex");
    await log.putContent([content(word)]);
    await log.dropContent([content(word).hash]);
    expect(await log.getContent(content(word).hash)).toBeUndefined();
    await log.close();
    expect(Object.values(filesUnder(folder)).some((bytes) => bytes.includes(word))).toBe(true);
  });

  test("a newer format is read, and refuses writes", async () => {
    const { folder, place, log } = await newStore();
    await log.append(batchOf(entry("old")));
    await log.close();
    await straightAt(place, (db, { head }) =>
      db.update(head, rowId("head", "head"), { format: 2 }).wait({ tier: "global" }),
    );
    const { log: reopened } = await newStore(folder);
    await expect(reopened.append(batchOf(entry("new")))).rejects.toMatchObject({
      code: "NEWER_FORMAT",
    });
    expect(await reopened.head()).toBe(1);
  });

  test("commands take turns, print only their own output, and find a changed event", async () => {
    const cwd = scratchFolder();
    // Someone else's Jazz app, whose tables are not ours.
    writeFileSync(join(cwd, "jazz.app.json"), '{"format":1,"tables":{}}');
    const env = { COUNTERSIGN_STORE: "jazz:evidence" };
    const created = await Promise.all(
      ["One", "Two"].map((title) => run(cwd, ["--json", "doc", "new", "--title", title], { env })),
    );
    for (const { stdout, stderr } of created) {
      expect([JSON.parse(stdout), stderr]).toMatchObject([{ documentId: expect.any(String) }, ""]);
    }

    await straightAt(`jazz:${join(cwd, "evidence")}`, async (db, { entries }) => {
      const { id, body } = await db.one(entries.where({ position: 1 }));
      const forged = Buffer.from(Buffer.from(body).toString().replace(PERSON, AGENT));
      await db.update(entries, id, { body: forged }).wait({ tier: "global" });
    });
    expect(await as(cwd, PERSON, { env })("verify")).toMatchObject({ ok: false, exit: 1 });
  });
});
