import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { AGENT, as, PERSON, run, serve } from "./support/cli.js";
import { EDITED, storeWithDocument } from "./support/documents.js";
import { repository, scratchFolder } from "./support/folders.js";
import { lacksJazz } from "./support/jazz.js";
import { lacksPostgres, PASSWORD, startPostgres, straightAt } from "./support/postgres.js";
import { openReview } from "./support/review.js";
import { openStateStore, patch } from "./support/state.js";
import { refusal } from "./support/store.js";

let postgres;
const newDatabase = async () => (await (postgres ??= startPostgres())).newDatabase();
afterAll(async () => (await postgres)?.remove());
afterEach(() => vi.unstubAllEnvs());

const ENGINES = [
  { name: "SQLite", newPlace: scratchFolder, isMissing: false },
  { name: "PostgreSQL", newPlace: newDatabase, isMissing: lacksPostgres },
  { name: "Jazz", newPlace: () => `jazz:${scratchFolder()}`, isMissing: lacksJazz },
];

for (const { name, newPlace, isMissing } of ENGINES) {
  describe.skipIf(isMissing)(`on ${name}`, () => {
    beforeEach(async () => {
      vi.stubEnv("COUNTERSIGN_STORE", await newPlace());
    });

    async function expectValid({ person, workspace }) {
      expect(existsSync(join(workspace.place.store, "ledger.sqlite"))).toBe(name === "SQLite");
      expect(await person("verify")).toMatchObject({ ok: true, problems: [] });
    }

    test("code is commented on, revised and accepted", async () => {
      const store = await openReview();
      const { person, agent, revise, proposal, revision: first } = store;
      await person("comment", { proposal, message: "Spell it", path: "pay.js", line: 2 });
      await person("decide", { revision: first, value: "needs_changes" });
      const second = await revise("one\nTwo\nthree\nfour\n");
      const accept = (revision) => person("decide", { revision, value: "accepted" });
      expect(await refusal(accept(first))).toBe("STALE_REVISION");
      await accept(second.revisionId);
      expect(await agent("proposal", { id: proposal })).toMatchObject({
        status: "accepted",
        revisions: [{}, {}],
        comments: [{ body: "Spell it", quote: "2" }],
      });
      await expectValid(store);
    });

    test("of two proposals for a document, the first accepted becomes its version", async () => {
      const store = await storeWithDocument();
      const { person, propose, show } = store;
      const [first, second] = [await propose(), await propose("Another plan\n")];
      const accept = ({ revisionId: revision }) =>
        person("decide", { revision, value: "accepted" });
      await accept(first);
      expect(await refusal(accept(second))).toBe("STALE_BASE");
      expect(await show()).toMatchObject({ body: EDITED, versions: [{}, {}] });
      await expectValid(store);
    });

    test("evidence changes a record once a person accepts it", async () => {
      const store = await openStateStore();
      const { person, packetFor, commit, decide, read } = store;
      await packetFor("late");
      const { proposalId } = await commit("late", { state_proposals: [patch({ status: "late" })] });
      expect((await read("launch")).status).toBe("active");
      const { revisions } = await person("proposal", { id: proposalId });
      await decide({ revisionId: revisions[0].id });
      expect((await read("launch")).status).toBe("late");
      await expectValid(store);
    });
  });
}

test.skipIf(lacksPostgres)(
  "commands and a workbench share a database, each with its own views, and keep its password",
  async () => {
    const url = await newDatabase();
    const [agentHome, personHome] = [scratchFolder(), scratchFolder()];
    const at = (home) => ({ env: { COUNTERSIGN_STORE: url, COUNTERSIGN_HOME: home } });
    const repo = repository({ "pay.js": "one\n" });
    repo.write({ "pay.js": "two\n" });
    const agent = as(repo.root, AGENT, at(agentHome));
    const [{ proposalId, revisionId }, workbench] = await Promise.all([
      agent("propose", "-m", "Count on"),
      serve(repo.root, { actor: PERSON, ...at(personHome) }),
    ]);
    const api = async (path, input) => {
      const response = await fetch(`${workbench.origin}/api/${path}`, {
        headers: {
          authorization: `Bearer ${workbench.token}`,
          "content-type": "application/json",
          "idempotency-key": path,
        },
        ...(input && { method: "POST", body: JSON.stringify(input) }),
      });
      expect(response.status).toBe(200);
      return response.text();
    };

    const waiting = agent("wait", proposalId);
    const blocked = () => straightAt(url, "SELECT holder FROM countersign.leases");
    await vi.waitFor(async () => expect(await blocked()).toEqual([{ holder: AGENT }]), 60_000);
    await api("decide", { revision: revisionId, value: "accepted" });
    expect(await waiting).toMatchObject({ status: "accepted", exit: 0 });

    const reports = await Promise.all(
      ["status", "doctor"].map((command) => run(repo.root, [command], at(personHome))),
    );
    expect(reports.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
    const files = [agentHome, personHome].flatMap((home) =>
      readdirSync(home, { recursive: true, withFileTypes: true })
        .filter((file) => file.isFile())
        .map((file) => join(file.parentPath, file.name)),
    );
    const seen = [
      ...reports.flatMap(({ stdout, stderr }) => [stdout, stderr]),
      await api("status"),
      ...files.flatMap((file) => [file, readFileSync(file, "latin1")]),
    ];
    expect(files.filter((file) => file.endsWith("views.sqlite"))).toHaveLength(2);
    expect(seen.filter((text) => text.includes(PASSWORD))).toHaveLength(0);
  },
);

test.skipIf(lacksPostgres)(
  "`store move` takes a ledger to PostgreSQL with the same hashes",
  async () => {
    const { cwd, person, revision } = await openReview();
    await person("decide", { revision, value: "accepted" });
    const before = await person("rebuild");
    const command = as(cwd, PERSON, { env: { PGPASSWORD: PASSWORD } });
    const moved = await command("store", "move", await newDatabase());
    expect(moved).toMatchObject({ exit: 0, switched: true, eventSetHash: before.eventSetHash });
    expect(await command("rebuild")).toMatchObject(before);
    expect((await command("inbox", "--all")).items).toMatchObject([{ status: "accepted" }]);
    const link = readFileSync(join(cwd, ".git", "countersign-link.json"), "utf8");
    expect(JSON.parse(link).address).toMatch(/^postgres/);
    expect(link + JSON.stringify(moved)).not.toContain(PASSWORD);
  },
);
