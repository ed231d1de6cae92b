import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import * as z from "zod";
import { PERSON } from "../../../test/support/cli.js";
import { arriveLike, openReview } from "../../../test/support/review.js";
import { openRunStore } from "../../../test/support/runs.js";
import { sha256 } from "../../base/hash.ts";
import { commentAdded } from "../../review/events.ts";
import { runStarted } from "../../runners/events.ts";
import { setProgress } from "../../runners/lease.ts";
import { sealEvent, toEntry } from "../../store/ledger/event.ts";
import { selectEvents } from "../../store/views/events.ts";
import { invoke } from "../../store/workspace/operation.ts";
import { defineRetry, quarantineRecord } from "./quarantine.ts";

const PRIVATE = "zqxjkvbhunter";
const draft = { subject: "s", actor: "source:test", source: "test", occurredAt: "2026-01-01" };
const retry = ({ workspace, cwd }, admit = async () => {}) =>
  invoke(defineRetry(admit), { workspace, cwd, actor: PERSON }, {});
const filesHolding = ({ place: { store } }) =>
  readdirSync(store, { recursive: true })
    .filter((name) => /\.(json|sqlite|sqlite-wal)$/.test(name))
    .filter((name) => readFileSync(join(store, name)).includes(PRIVATE));

test("a misshapen event of any type is listed once, never printed, and stops nothing", async () => {
  const { workspace, person, proposal, revision, read } = await openReview();
  const catalogue = await workspace.catalogue();
  const [types, views] = [catalogue.events, await catalogue.views()];
  const entries = types.flatMap(({ type }, index) =>
    [null, PRIVATE].map((payload) =>
      toEntry(
        sealEvent({ ...draft, subject: proposal, key: `${index}${payload}`, type, payload }),
        [],
      ),
    ),
  );
  const garbled = { ...entries[0], id: sha256("a"), key: sha256("a"), body: `{${PRIVATE}` };
  await workspace.ledger.log.append({ entries: [...entries, garbled] });
  await arriveLike(workspace, revision, { change: { files: PRIVATE } });
  await person("comment", { proposal, message: "Still here" });

  await workspace.db.refresh(...views);
  await person("rebuild");
  expect((await read()).comments).toHaveLength(1);
  const [{ records }, { problems }] = [await person("quarantine.list"), await person("verify")];
  expect(records.map(({ position }) => position)).toEqual(problems.map(({ position }) => position));
  expect(records).toHaveLength(entries.length + 2);
  expect(JSON.stringify([records, problems, await person("log")])).not.toContain(PRIVATE);
  expect(await person("status")).toMatchObject({ eventCount: 2, quarantined: records.length });
});

test("retry releases an event that the program has unsaved to read", async () => {
  const review = await openReview();
  const { person, proposal, read } = review;
  const strict = vi.spyOn(commentAdded.payload, "safeParse");
  strict.mockImplementation((payload) => z.never().safeParse(payload));
  await person("comment", { proposal, message: "Early" });
  expect(await retry(review)).toMatchObject({ released: 0, records: [{ code: "EVENT_INVALID" }] });
  strict.mockRestore();
  expect(await retry(review)).toEqual({ released: 1, records: [] });
  expect((await read()).comments).toMatchObject([{ body: "Early" }]);
});

test("a refused record is kept once, and released when it is let in", async () => {
  const review = await openReview();
  const { workspace, person } = review;
  const event = sealEvent({ ...draft, key: "k", type: "note.left", payload: {} });
  const good = { id: event.id, text: "good", origin: "a bundle", code: "EVENT_INVALID" };
  const bad = { ...good, id: PRIVATE, text: PRIVATE };
  await Promise.all([good, bad, good, bad].map((each) => quarantineRecord(workspace, each)));
  const listed = await person("quarantine.list");
  expect(listed.records).toHaveLength(2);
  expect(JSON.stringify(listed)).not.toContain(PRIVATE);

  const admit = async (_, { text }) =>
    text === "good" && workspace.ledger.append({ events: [{ event, tags: [] }] });
  expect(await retry(review, admit)).toMatchObject({ released: 1, records: [{ id: null }] });
});

test("compact reaches quarantine and a run's last progress, but only after an erasure", async () => {
  const { workspace, person, run } = await openRunStore();
  const refused = { id: "", text: `"${PRIVATE}`, origin: "a bundle", code: "EVENT_INVALID" };
  await run("fixture", { parts: [{ role: "note", addedBy: "person", text: `Key: ${PRIVATE}` }] });
  await quarantineRecord(workspace, refused);
  await person("compact");
  expect((await person("quarantine.list")).records).toHaveLength(1);

  const [started] = selectEvents(await workspace.db.refresh(), "WHERE type = ?", runStarted.type);
  await setProgress(workspace, started.payload.lease, `Reading ${PRIVATE}`);
  await person("erase", { text: PRIVATE });
  await person("compact");
  expect(filesHolding(workspace)).toEqual([]);
});
