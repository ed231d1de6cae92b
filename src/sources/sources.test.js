import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { repository, scratchFolder } from "../../test/support/folders.js";
import { storeWith } from "../../test/support/sources.js";
import { openTestStore, refusal } from "../../test/support/store.js";
import { processModule, sourceConformanceCases } from "../doors/library/source.ts";
import { danglingReferences } from "./declaration.ts";
import git from "./git/module.ts";
import { healthOfSources } from "./health.ts";
import { keyOf, sourceNamed, sourcesFolder } from "./settings.ts";

const JOURNAL = [
  process.execPath,
  join(import.meta.dirname, "../../docs/examples/journal-source.js"),
];
const entry = (second) => `${new Date(second * 1000).toISOString()} Entry ${second}\n`;

function fileWith(name, text) {
  const file = join(scratchFolder(), name);
  writeFileSync(file, text);
  return file;
}

const gitSource = () => ({ module: "git", place: repository({ "a.txt": "a" }).root });

describe("a source", () => {
  test("is a person's to add, under a name that reads nothing else", async () => {
    const { agent, person } = await storeWith(gitSource());
    expect(await refusal(agent("source.add", gitSource()))).toBe("PERSON_REQUIRED");
    expect(await refusal(person("source.add", gitSource()))).toBe("KEY_CONFLICT");
    expect(await refusal(person("source.add", { module: "svn" }))).toBe("NOT_FOUND");
    expect((await agent("status")).eventCount).toBe(0);
    await person("source.remove", { name: "git" });
    expect(await refusal(agent("source.pull", { name: "git" }))).toBe("NOT_FOUND");
  });

  test("goes stale by itself, and a preflight does not freshen it", async () => {
    const { pull, agent, workspace } = await storeWith({ ...gitSource(), staleAfterSeconds: 600 });
    await agent("source.preflight");
    const statusIn = async (seconds) =>
      (await healthOfSources(workspace, new Date(Date.now() + seconds * 1000)))[0];
    expect(await statusIn(0)).toMatchObject({ status: "unknown", access: { status: "passed" } });
    await pull();
    expect(await statusIn(0)).toMatchObject({ status: "fresh", lastPull: { created: 1 } });
    expect(await statusIn(601)).toMatchObject({ status: "stale", refreshRequired: true });
  });

  test("is left alone while another worker holds its lease", async () => {
    const { pull, health, workspace } = await storeWith(gitSource());
    const { log } = workspace.ledger;
    const lease = await log.acquireLease(
      keyOf(await sourceNamed(workspace, "git")),
      "other",
      600_000,
    );
    expect(await pull()).toMatchObject({ status: "busy", created: 0 });
    expect((await health()).pulling).toBe(true);
    await log.releaseLease(lease);
    expect((await pull()).created).toBe(1);
  });

  test("with broken settings is shown as failed, and the others are still pulled", async () => {
    const { agent, health, workspace } = await storeWith(gitSource());
    writeFileSync(sourcesFolder(workspace, "broken.json"), "{");
    expect(await agent("source.pull")).toMatchObject({
      created: 1,
      sources: [{ status: "failed" }, {}],
    });
    expect((await health()).error.code).toBe("INVALID_SETTINGS");
  });
});

describe("a third party's module", () => {
  test("as a process is paged, and a bad page holds the cursor back", async () => {
    const good = Array.from({ length: 101 }, (_, second) => entry(second)).join("");
    const place = fileWith("journal.txt", `${good}yesterday Entry\n`);
    const { pull } = await storeWith({ module: "journal", place, command: JOURNAL });
    expect(await pull()).toMatchObject({ created: 100, error: { code: "INVALID_INPUT" } });
    writeFileSync(place, good);
    expect(await pull()).toMatchObject({ created: 1, error: null });
  });

  test("as a process must speak the source protocol", async () => {
    const { person } = await openTestStore();
    const command = [JOURNAL[0], JOURNAL[1].replace("journal-source", "replace-runner")];
    expect(await refusal(person("source.add", { module: "x", command }))).toBe(
      "PROTOCOL_VERSION_MISMATCH",
    );
  });

  test("as a package lists documents, and one that is back at the second look is not deleted", async () => {
    const code = `let looks = 0;
      module.exports = { declaration: ${JSON.stringify(git.declaration)}, preflight: async () => "Up",
      async *documents() { if (++looks !== 2) yield { path: "a.md", read: async () => ({ bytes: Buffer.from("v" + looks), modifiedAt: new Date() }) }; } };`;
    const { pull, events } = await storeWith({
      module: "wiki",
      package: fileWith("wiki.cjs", code),
    });
    await pull();
    await pull();
    expect((await events()).map(({ summary }) => summary)).toEqual([
      "a.md was added",
      "a.md was changed",
    ]);
  });

  const cases = sourceConformanceCases(processModule(JOURNAL, git.declaration), () => {
    const place = fileWith("journal.txt", entry(1));
    return { place, change: () => appendFileSync(place, entry(2)), cut: () => rmSync(place) };
  });
  // The other cases are about a module's own rules, which the built-in ones are held to.
  for (const { name, run } of cases.filter((each) => /^preflight|^from its last/.test(each.name)))
    test(`as a process conforms: ${name}`, run);
});

describe("the conformance suite", () => {
  test("fails a module that stamps its own time, and never notices an outage", async () => {
    let clock = 0;
    const careless = {
      ...git,
      preflight: async () => "Fine",
      async *pull(connection, cursor) {
        for await (const page of git.pull(connection, cursor)) {
          const observed_at = new Date(clock++).toISOString();
          yield { ...page, events: page.events.map((event) => ({ ...event, observed_at })) };
        }
      },
    };
    const { place } = gitSource();
    const [, outage, sameness] = sourceConformanceCases(careless, () => ({ place, cut() {} }));
    await expect(outage.run()).rejects.toThrow("Preflight still passed");
    await expect(sameness.run()).rejects.toThrow("observed_at");
  });

  test("names what a route, a tool action or a pack refers to in vain", () => {
    const toolActions = [{ id: "git.log", surface: "git.nothing" }];
    const pack = {
      id: "pack",
      source_connectors: [
        { id: "code", connector_type: "git" },
        { id: "mail", connector_type: "imap" },
      ],
      tool_capability_bindings: [{ connector_ref: "chat", action_ref: "send" }],
    };
    expect(danglingReferences([{ ...git.declaration, toolActions }], [pack])).toEqual([
      "git.log names the surface git.nothing, which does not exist.",
      "git.changes names the tool action git.pull, which does not exist.",
      "mail names the module imap, which does not exist.",
      "pack names the connector chat, which does not exist.",
      "pack names the action send, which does not exist.",
    ]);
  });
});

test("reviews of one trigger on two replicas are one proposal after they meet", async () => {
  const source = gitSource();
  const [mine, theirs] = [await storeWith(source), await storeWith(source)];
  for (const replica of [mine, theirs]) {
    await replica.pull();
    await replica.agent("state.review");
  }
  const folder = join(scratchFolder(), "bundle");
  await theirs.person("export", { folder });
  await mine.person("import", { folder });
  const { items } = await mine.person("inbox");
  expect(items).toMatchObject([{ status: "ambiguous", revisionCount: 2 }]);
  expect((await mine.person("state.triggers")).triggers).toEqual([]);

  const [chosen, other] = (await mine.person("proposal", { id: items[0].id })).revisions;
  await mine.person("decide", { revision: chosen.id, value: "accepted", replaces: [other.id] });
  expect((await mine.person("inbox")).items).toEqual([]);
});
