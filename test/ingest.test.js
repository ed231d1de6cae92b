import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT, as, PERSON, run, serve } from "./support/cli.js";
import { repository, scratchFolder } from "./support/folders.js";
import { jsonLines, sampleEvent } from "./support/source-events.js";
import { openTestStore } from "./support/store.js";

const series = (count, make) => Array.from({ length: count }, (_, n) => make(n));

test("racing processes create each event once, by every mechanism", async () => {
  const cwd = scratchFolder();
  const sharing = (n, writer) => {
    const [common, own] = [sampleEvent(n), sampleEvent(n + 1000 * (writer + 1))];
    const { semantic_fingerprint } = common.idempotency;
    return [
      common,
      { ...own, idempotency: { ...own.idempotency, key: common.idempotency.key } },
      { ...own, source_event_id: common.source_event_id },
      { ...own, idempotency: { ...own.idempotency, semantic_fingerprint } },
      { ...own, change: common.change },
    ][n % 5];
  };
  // The first two send the very same file.
  const outputs = await Promise.all(
    [0, 0, 1, 2].map((writer) => {
      const input = jsonLines(series(200, (n) => sharing(n, writer)));
      return as(cwd, AGENT, { input })("ingest", "-");
    }),
  );
  for (let n = 0; n < 200; n++) {
    const results = outputs.map((output) => output.results[n]);
    const created = results.filter((result) => result.created);
    expect(created).toHaveLength(1);
    expect(results.filter(({ duplicateOf }) => duplicateOf === created[0].eventId)).toHaveLength(3);
  }
});

test("after a bad record, the one JSON document holds what was stored and the error", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "a.json"), JSON.stringify(sampleEvent(0)));
  writeFileSync(join(cwd, "b.jsonl"), jsonLines([sampleEvent(1), sampleEvent(2, { summary: 5 })]));
  expect(await as(cwd, AGENT)("ingest", "a.json", "b.jsonl")).toMatchObject({
    exit: 1,
    results: [{ created: true }, { created: true }],
    error: { code: "INVALID_INPUT", message: expect.stringMatching(/^b.jsonl, line 2: summary/) },
  });
  const { stdout } = await run(cwd, ["ingest", "a.json"]);
  expect(stdout).toMatch(/duplicate of \w+: same idempotency key/);
});

test("the HTTP route takes a stream from the owner alone", async () => {
  const { origin, token } = await serve(scratchFolder(), { actor: PERSON });
  const post = (text, headers) =>
    fetch(`${origin}/api/ingest`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, ...headers },
      body: new Blob([text]).stream(),
      duplex: "half",
    });
  const lines = jsonLines(series(3, sampleEvent));
  expect((await post(lines, { authorization: "" })).status).toBe(401);
  expect(await (await post(lines)).json()).toMatchObject({ created: 3, duplicates: 0 });
  const events = await (await post(lines, { accept: "text/event-stream" })).text();
  expect(events).toMatch(/^event: result\ndata: .*"duplicates":3/m);
  const refused = await post(`${lines}{}`);
  expect([refused.status, (await refused.json()).error.message]).toEqual([
    400,
    expect.stringMatching(/^body, line 4: id: is missing/),
  ]);
});

test("a remembered fact returns to the inbox with no further command", async () => {
  const repo = repository({ "pay.js": "const attempts = 3;\n" });
  const { agent, person } = await openTestStore(repo.root);
  const fact = { text: "Payments retry three times", cite: ["pay.js:1"] };
  await person("decide", {
    revision: (await agent("remember", fact)).revisionId,
    value: "accepted",
  });
  repo.write({ "pay.js": "const attempts = 5;\n" });
  const { items } = await person("inbox");
  const { stdout } = await run(repo.root, ["fact", "compare", items[0].id]);
  expect(stdout).toMatch(/Was pay.js:1\n.*= 3;\n\nNow pay.js:1\n.*= 5;/);
});
