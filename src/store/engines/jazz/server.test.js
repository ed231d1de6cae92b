import { once } from "node:events";
import { createServer } from "node:net";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PERSON, run } from "../../../../test/support/cli.js";
import { EDITED, storeWithDocument } from "../../../../test/support/documents.js";
import {
  jazzEngine,
  lacksJazzServer,
  load,
  SECRET,
  startJazzServer,
  straightAt,
} from "../../../../test/support/jazz.js";
import { open } from "../../../../test/support/jazz-log.js";
import { filesUnder, setHashOf } from "../../../../test/support/replicas.js";
import { openTestStore, refusal } from "../../../../test/support/store.js";
import { idsOf, readAll } from "../../log/conformance/inspect.ts";
import { batchOf, entry } from "../../log/conformance/samples.ts";
import { conformanceCases } from "../../log/conformance/suite.ts";
import { SECRET_VARIABLE } from "./address.ts";
import { definition } from "./tables.ts";

const inFolder = await jazzEngine();
const onServer = {
  ...inFolder,
  newPlace: async () => (await startJazzServer()).address,
  oneProcessPerStore: false,
};
// The cases that a folder cannot run, since it admits one process.
const sharedCases = conformanceCases(onServer).filter(
  (_, index) => conformanceCases(inFolder)[index].skip,
);

describe.skipIf(lacksJazzServer)("a Jazz server", () => {
  for (const { name, run } of sharedCases) test(name, run);

  test("replicas that worked offline, then sync at once, end with the same events", async () => {
    const server = await startJazzServer();
    const sync = (store) => store.person("sync", { remote: server.address });
    const [one, two] = [await storeWithDocument(), await openTestStore()];
    const { document, base } = one;
    await sync(one);
    expect(await sync(two)).toMatchObject({ received: 1, sent: 0, problems: [] });

    await server.stop();
    await one.save(EDITED);
    await two.person("doc.save", { document, base, body: "Another plan\n" });
    expect(await refusal(sync(one))).toBe("STORE_UNREACHABLE");

    await server.start();
    const raced = await Promise.all([one, two].map(sync));
    expect(raced).toMatchObject([{ sent: 1 }, { sent: 1 }]);
    await Promise.all([one, two].map(sync));
    expect(await setHashOf(two)).toBe(await setHashOf(one));
    expect((await two.person("doc.show", { document })).heads).toHaveLength(2);
    expect(await sync(one)).toMatchObject({ sent: 0, received: 0 });
    expect(await two.person("verify")).toMatchObject({ ok: true, eventCount: 3 });
  });

  test("a write is not acknowledged while the server is away, and a duplicate costs it nothing", async () => {
    const server = await startJazzServer();
    const [log, other] = [await open(server.address), await open(server.address)];
    onTestFinished(() => Promise.all([log.close(), other.close()]));
    const [shared, mine, theirs] = ["shared", "mine", "theirs"].map((name) => entry(name));

    await server.stop();
    const acknowledged = vi.fn();
    const writes = [log.append(batchOf(shared, mine)), other.append(batchOf(shared, theirs))];
    for (const write of writes) void write.then(acknowledged);
    expect(await refusal(open(server.address))).toBe("STORE_UNREACHABLE");
    expect(acknowledged).not.toHaveBeenCalled();

    await server.start();
    const results = (await Promise.all(writes)).flat();
    expect(results.filter(({ created }) => created)).toHaveLength(3);
    expect(new Set(idsOf(await readAll(log)))).toEqual(new Set(idsOf([shared, mine, theirs])));
  });

  test("NOT KEPT, promise 3: it admits no user, and its secret passes policies that forbid change", async () => {
    const { address } = await startJazzServer();
    const log = await open(address);
    await log.append(batchOf(entry("changed"), entry("deleted")));
    await log.close();

    const issuer = await load("testing").startTestJwtIssuer();
    onTestFinished(() => issuer.stop());
    process.env[SECRET_VARIABLE] = await issuer.jwtForUser("writer");
    expect(await refusal(open(address))).toBe("STORE_DENIED");

    process.env[SECRET_VARIABLE] = SECRET;
    const entries = { read: "true", insert: "true", update: "false", delete: "false" };
    const permissions = { format: 1, tables: { ...definition.permissions.tables, entries } };
    const body = Buffer.from("forged");
    const tamper = async (db, { entries }) => {
      const [first, second] = await db.all(entries.orderBy("position"), { tier: "remote" });
      await db.update(entries, first.id, { body }).wait({ tier: "global" });
      await db.delete(entries, second.id).wait({ tier: "global" });
    };
    await straightAt(address, tamper, permissions);

    const after = await open(address);
    onTestFinished(() => after.close());
    expect(await after.read(0, 10)).toMatchObject([{ body: "forged" }]);
  });

  test("a wrong app id or secret is refused, and the secret is not shown", async () => {
    const { address } = await startJazzServer();
    expect(await refusal(open(`${address}0`))).toBe("NOT_FOUND");
    process.env[SECRET_VARIABLE] = `${SECRET}-mistyped`;
    const error = await open(address).catch((refused) => refused);
    expect(error.code).toBe("STORE_DENIED");
    expect(inspect(error, { depth: null })).not.toContain(SECRET);
  });

  test("the command stores no secret, prints only its result and sends no telemetry", async () => {
    const { address } = await startJazzServer();
    const contacted = vi.fn((socket) => socket.destroy());
    const collector = createServer(contacted).listen(0, "127.0.0.1");
    await once(collector, "listening");
    onTestFinished(() => void collector.close());
    const url = `http://127.0.0.1:${collector.address().port}`;
    const env = { PUBLIC_JAZZ_TELEMETRY_COLLECTOR_URL: url, OTEL_EXPORTER_OTLP_ENDPOINT: url };

    const { cwd } = await storeWithDocument();
    const args = ["--json", "sync", address, "--yes"];
    const { stdout, stderr, exitCode } = await run(cwd, args, { actor: PERSON, env });
    expect([JSON.parse(stdout), exitCode]).toMatchObject([{ sent: 1 }, 0]);
    const kept = [cwd, process.env.COUNTERSIGN_HOME].flatMap((it) => Object.values(filesUnder(it)));
    expect([stdout, stderr, ...kept].filter((text) => text.includes(SECRET))).toHaveLength(0);
    expect(contacted).not.toHaveBeenCalled();
  });
});
