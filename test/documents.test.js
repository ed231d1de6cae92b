import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { as, PERSON, run, serve } from "./support/cli.js";
import { EDITED, PLAN, storeWithDocument } from "./support/documents.js";
import { scratchFolder } from "./support/folders.js";
import { openTestStore, refusal } from "./support/store.js";

test("bytes round-trip through files and pipes, and a late save is kept", async () => {
  const { cwd, person, agent } = await openTestStore();
  const text = "\uFEFF---\r\na: [\r\n---\nFriday\u001b[0m\rend";
  const raw = async (id) => (await run(cwd, ["doc", "show", id, "--raw"])).bytes;
  const piped = as(cwd, PERSON, { input: text });
  const { documentId, versionId } = await piped("doc", "new", "--title", "Plan", "--file", "-");
  expect(await raw(documentId)).toEqual(Buffer.from(text));

  const body = text.replace("Friday", "Monday");
  const { revisionId } = await agent("doc.propose", {
    document: documentId,
    base: versionId,
    body,
  });
  await person("decide", { revision: revisionId, value: "accepted" });
  writeFileSync(join(cwd, "next.md"), "Typed late");
  const onBase = [documentId, "--base", versionId, "--file", "next.md"];
  const { error, exit } = await as(cwd, PERSON)("doc", "save", ...onBase);
  expect([error.code, exit]).toEqual(["STALE_BASE", 1]);
  const shown = await person("doc.show", { document: documentId });
  expect(shown).toMatchObject({ body, competing: [{ body: "Typed late" }] });
  expect(error.message).toContain(
    `beside it as version ${shown.competing[0].versionId.slice(0, 10)}`,
  );
});

test("collisions are settled from the command line, in a document and in a record", async () => {
  const { cwd, document, save, show, person, agent } = await storeWithDocument();
  const you = as(cwd, PERSON);
  await save(EDITED);
  await refusal(save(PLAN.replace("Friday", "Sunday")));
  expect((await you("doc", "merge", document)).error.code).toBe("MERGE_COLLISION");
  const printed = await run(cwd, ["doc", "merge", document, "--print"]);
  const [, command] = /then: countersign (.*) <file>/.exec(printed.stderr);
  const store = (text) => as(cwd, PERSON, { input: text })(...command.split(" "), "-");
  expect((await store(printed.stdout)).error.message).toBe("Line 3 still marks a collision.");
  await store(printed.stdout.replace(/<{7}.*={7}\n|>{7}[^\n]*\n/gs, ""));
  expect(await show()).toMatchObject({ body: EDITED.replace("Monday", "Sunday"), competing: [] });

  const accept = ({ revisionId }) => person("decide", { revision: revisionId, value: "accepted" });
  const propose = (summary, status) =>
    agent("state.propose", { id: "q", set: { summary, status } });
  const { proposalId } = await propose("Mine", "late");
  await accept(await propose("Theirs", "done"));
  const listed = await run(cwd, ["state", "changes", proposalId]);
  expect(listed.stdout).toContain('status (proposed: "late", current: "done")');
  await accept(
    await you("state", "refresh", proposalId, "--take", "status=current", "--set", "summary=Ours"),
  );
  const { state } = await person("state.show", { id: "q" });
  expect(state).toMatchObject({ summary: "Ours", status: "done" });
});

test("processes that race to accept two proposals leave one version and one decision", async () => {
  const { cwd, person, propose, show } = await storeWithDocument();
  const revisions = [(await propose()).revisionId, (await propose("Another\n")).revisionId];
  const accepts = [...revisions, ...revisions].map((id) => as(cwd, PERSON)("accept", id));
  const results = await Promise.all(accepts);
  const won = results.filter(({ exit }) => exit === 0);
  expect(won).toEqual([won[0], won[0]]);
  expect(results.flatMap(({ error }) => error?.code ?? [])).toEqual(["STALE_BASE", "STALE_BASE"]);
  expect((await person("log", { type: "decision" })).events).toMatchObject([{ actor: PERSON }]);
  expect(await show()).toMatchObject({ heads: won[0].versionIds, versions: [{}, {}] });
});

test("the server refuses strangers before it reads anything, and survives a kill", async () => {
  const { cwd, document, base, propose, show } = await storeWithDocument();
  const { revisionId: revision } = await propose();
  const [server, other] = await Promise.all([
    serve(cwd, { actor: PERSON }),
    serve(scratchFolder(), { actor: "person:other@example.com" }),
  ]);
  const bearer = ({ token }) => ({ authorization: `Bearer ${token}` });
  const post = ({ origin }, name, input, headers) =>
    fetch(`${origin}/api/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json", "idempotency-key": name, ...headers },
      body: JSON.stringify(input),
    });
  const writes = {
    "doc.new": { title: "x" },
    "doc.save": { document, base, body: "x" },
    "doc.restore": { version: base },
    "doc.propose": { document, base, body: "x" },
    "doc.run": { document, instruction: "x" },
    "doc.accept": { revision },
  };
  const before = await show();
  for (const [status, headers] of [
    [401, {}],
    [401, bearer(other)],
    [403, { ...bearer(server), origin: other.origin }],
  ]) {
    const read = fetch(`${server.origin}/api/doc.show?document=${document}`, { headers });
    const sent = Object.entries(writes).map(([name, input]) => post(server, name, input, headers));
    for (const response of await Promise.all([read, ...sent])) {
      expect(response.status).toBe(status);
      expect(await response.text()).not.toMatch(/Plan|Friday/);
    }
  }
  for (const name of ["doc.import", "doc.export"]) {
    expect((await post(server, name, { document, path: "x.md" }, bearer(server))).status).toBe(404);
  }
  expect(await show()).toEqual({ ...before, body: PLAN });

  const accept = async (at) => (await post(at, "doc.accept", { revision }, bearer(at))).json();
  const accepted = await accept(server);
  await server.stop("SIGKILL");
  const restarted = await serve(cwd, { actor: PERSON });
  expect(await accept(restarted)).toEqual(accepted);
  const url = `${restarted.origin}/api/doc.show?document=${document}`;
  const seen = await (await fetch(url, { headers: bearer(restarted) })).json();
  expect(seen).toEqual(await show());
  expect(seen).toMatchObject({ body: EDITED, versions: [{}, {}] });
});
