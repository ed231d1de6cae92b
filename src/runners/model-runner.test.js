import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import timers from "undici/lib/util/timers.js";
import { beforeEach, describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { modelServer, wire } from "../../test/support/model-server.js";
import { openRunStore } from "../../test/support/runs.js";
import { refusal } from "../../test/support/store.js";

const KEY = "made-up/key-0123456789";
const ANSWER = '{"body":"Friday, größe"}';

beforeEach(() => {
  vi.stubEnv("MODEL_ACCESS", KEY);
});

describe.each(Object.entries(wire))("%s", (kind, provider) => {
  const answers = (text, options) => (response) =>
    response.end(provider.stream(text, options).join(""));
  const refuses = (status, message) => (response) =>
    response
      .writeHead(status, { "content-type": "application/json", "retry-after": "0" })
      .end(JSON.stringify(provider.error(message)));
  const [opening] = provider.stream(ANSWER);

  async function against(...replies) {
    const { url, requests } = await modelServer(...replies);
    const store = await openRunStore();
    const model = "claude-sonnet-5-5";
    await store.person("runner.add", {
      name: "m",
      kind,
      model,
      url,
      keyVariable: "MODEL_ACCESS",
      maxOutputTokens: 900,
    });
    return { ...store, requests };
  }

  test("sends the snapshot, the schema and the key, and takes the streamed answer", async () => {
    const { run, requests } = await against(answers(ANSWER));
    expect(await run("m")).toMatchObject({
      status: "succeeded",
      made: { body: "Friday, größe" },
      usage: { inputTokens: 25_000, outputTokens: 15 },
    });
    const [{ path, headers, body }] = requests;
    expect([path, provider.keyIn(headers)]).toEqual([provider.path, KEY]);
    expect(provider.schemaIn(body).required).toEqual(["body"]);
    expect(JSON.stringify(body)).toMatch(/Edit the note\..*Shorten it.*größe 数据/);
  });

  test("a schema with free-form fields is never narrowed", async () => {
    const { run, requests } = await against(answers('{"patch":{"any":1}}'));
    const output = z.object({ patch: z.record(z.string(), z.unknown()) });
    expect((await run("m", { output, finish: async () => ({}) })).status).toBe("succeeded");
    expect(JSON.stringify(requests[0].body)).not.toContain('"additionalProperties":false');
  });

  test("tries again after 429 and 5xx", async () => {
    const { run, requests } = await against(
      refuses(429, "Slow"),
      refuses(529, "Busy"),
      answers(ANSWER),
    );
    expect((await run("m")).status).toBe("succeeded");
    expect(requests).toHaveLength(3);
  });

  test.each([
    [429, 3, /answered 429, after 3 tries: No/],
    [401, 1, /answered 401: No/],
  ])("a lasting %i fails after %i requests", async (status, count, message) => {
    const { run, requests } = await against(refuses(status, "No"));
    const { error, made } = await run("m");
    expect(error).toMatchObject({ code: "MODEL_FAILED", message: expect.stringMatching(message) });
    expect([made, requests.length]).toEqual([{}, count]);
  });

  test.each([
    ["ends early", (response) => response.end(opening), /broke off|without a finish/],
    ["turns to an error", (response) => response.end(opening + provider.errorEvent("Oh")), /Oh$/],
    ["reaches the token limit", answers(ANSWER, { atLimit: true }), /limit of output tokens/],
  ])("a stream that %s proposes nothing, even when its text is valid", async (_, reply, why) => {
    const { run, requests } = await against(reply);
    const ended = await run("m");
    expect(ended).toMatchObject({ status: "failed", output: ANSWER });
    expect(ended.error.message).toMatch(why);
    expect([ended.made, requests.length]).toEqual([{}, 1]);
  });

  test("a connection cut in the middle keeps what had arrived", async () => {
    let cut;
    const { start, ended, person, requests } = await against((response) => {
      response.write(opening);
      cut = () => response.destroy();
    });
    const run = await start("m");
    await expect
      .poll(async () => (await person("run.show", { run })).progress, { timeout: 20_000 })
      .toMatch(/has written/);
    cut();
    expect(await ended(run)).toMatchObject({ status: "failed", output: ANSWER });
    expect(requests).toHaveLength(1);
  });

  test.each([
    [2048, "failed"],
    [9000, "succeeded"],
  ])("a long input of which %i tokens were read has %s", async (inputTokens, status) => {
    const { run } = await against(answers(ANSWER, { inputTokens }));
    const instructions = "The launch moves to Friday, once billing is ready. ".repeat(800);
    const ended = await run("m", { instructions });
    expect(ended.status).toBe(status);
    if (status === "failed") expect(ended.error.message).toMatch(/read only 2048 tokens of about/);
  });

  test("a model that is silent for over five minutes is waited for, and asked once", async () => {
    let answer;
    const { start, ended, requests } = await against((response) => {
      answer = () => answers(ANSWER)(response);
    });
    const run = await start("m");
    await expect.poll(() => requests.length, { timeout: 20_000 }).toBe(1);
    // The HTTP client's own clock, which takes one tick to start a timer.
    for (const ms of [1000, 301_000]) timers.tick(ms);
    answer();
    expect([(await ended(run)).status, requests.length]).toEqual(["succeeded", 1]);
  });

  test("the limit of output goes by the other name where `max_tokens` is refused", async () => {
    const { run, requests } = await against(
      refuses(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
      answers(ANSWER),
    );
    expect((await run("m")).status).toBe("succeeded");
    expect(requests.map(({ body }) => [body.max_tokens, body.max_completion_tokens])).toEqual([
      [900, undefined],
      [undefined, 900],
    ]);
  });

  test("invalid output is kept", async () => {
    const { run } = await against(answers('{"body":7}'));
    expect(await run("m")).toMatchObject({ status: "invalid_output", output: '{"body":7}' });
  });

  test("a cancel hangs up", async () => {
    const { start, person, requests } = await against((response) => response.write(opening));
    const run = await start("m");
    await expect.poll(() => requests.length, { timeout: 20_000 }).toBe(1);
    expect((await person("run.cancel", { run })).status).toBe("cancelled");
    await requests[0].closed;
  });

  test("a redirect is not followed", async () => {
    const other = await modelServer(answers(ANSWER));
    const { run } = await against((response) =>
      response.writeHead(307, { location: other.url }).end(),
    );
    expect((await run("m")).error.message).toMatch(/answered 307/);
    expect(other.requests).toEqual([]);
  });

  test("a key that the provider echoes is stored nowhere", async () => {
    const echoes = [refuses(401, `Bad key ${KEY}`), answers(JSON.stringify({ body: KEY }))];
    const { run, workspace } = await against(...echoes);
    expect((await run("m")).error.message).toMatch(/Bad key \[MODEL_ACCESS\]/);
    expect((await run("m")).made).toEqual({ body: "[MODEL_ACCESS]" });
    const { store } = workspace.place;
    const stored = readdirSync(store)
      .map((file) => readFileSync(join(store, file), "latin1"))
      .join();
    expect(stored).toContain("Bad key");
    expect(stored).not.toContain(KEY);
  });

  test("without its key, nothing is sent or recorded", async () => {
    const { start, person, requests } = await against(answers(ANSWER));
    vi.stubEnv("MODEL_ACCESS", "");
    expect(await refusal(start("m"))).toBe("KEY_MISSING");
    expect([requests, (await person("run.list")).runs]).toEqual([[], []]);
  });
});
