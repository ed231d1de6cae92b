import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, it, onTestFinished, vi } from "vitest";
import { fact, seed } from "../../../test/support/context.js";
import { scratchFolder } from "../../../test/support/folders.js";
import { openTestStore } from "../../../test/support/store.js";
import { homePath, writeSettings } from "../../store/workspace/home.ts";

const MEANINGS = [/payment|billing/i, /mail|newsletter/i];

/** An OpenAI-compatible endpoint that knows two meanings. */
async function storeWithEndpoint() {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { input, model } = await json(request);
    requests.push({ input, model, url: request.url, key: request.headers.authorization });
    const vectorOf = (text) => [...MEANINGS.map((meaning) => Number(meaning.test(text))), 0.1];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ data: input.map((text) => ({ embedding: vectorOf(text) })) }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(() => (stop(), vi.unstubAllEnvs(), undefined));
  vi.stubEnv("COUNTERSIGN_HOME", scratchFolder());
  vi.stubEnv("EMBEDDINGS_KEY", "made-up");
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  const use = (model) =>
    writeSettings(homePath("embeddings.json"), { baseUrl, model, apiKeyEnv: "EMBEDDINGS_KEY" });

  const store = await openTestStore();
  await seed(store.workspace, "memory", [
    fact("pay", "Payments retry"),
    fact("post", "Mail is queued"),
  ]);
  return { ...store, requests, use, stop };
}

it("is off until the user names an endpoint, then finds by meaning and sends each text once", async () => {
  const { agent, requests, use } = await storeWithEndpoint();
  await agent("remember", { text: "An undecided claim" });
  expect((await agent("search", { text: "billing" })).results).toEqual([]);
  expect(requests).toEqual([]);

  await use("small");
  expect((await agent("search", { text: "billing" })).results).toMatchObject([
    { id: "memory:pay", match: "meaning" },
  ]);
  expect((await agent("search", { text: "payment" })).results).toMatchObject([{ match: "text" }]);
  const { package: told } = await agent("context", { about: "newsletter" });
  expect(told.memory_context.entries).toMatchObject([
    { id: "post" },
    { id: "pay", off_topic: true },
  ]);
  expect(requests.map(({ input }) => input.length)).toEqual([1, 2, 1, 1]);
  expect(requests[0]).toMatchObject({
    url: "/v1/embeddings",
    key: "Bearer made-up",
    model: "small",
  });

  await use("large");
  await agent("search", { text: "billing" });
  expect(requests.at(-1)).toMatchObject({ model: "large", input: { length: 2 } });
});

it("falls back to text with a warning when the endpoint is down", async () => {
  const { agent, use, stop } = await storeWithEndpoint();
  await use("small");
  stop();
  const report = vi.fn();
  expect((await agent("search", { text: "payment" }, { report })).results).toHaveLength(1);
  expect((await agent("context", { about: "payment" }, { report })).text).toContain(
    "Payments retry",
  );
  expect(report.mock.calls).toEqual(Array(2).fill([expect.stringContaining("by text only")]));
});
