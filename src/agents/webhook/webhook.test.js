import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { PERSON } from "../../../test/support/cli.js";
import { asHere } from "../../../test/support/in-process.js";
import { startMcp } from "../../../test/support/mcp.js";
import { openPlainReview } from "../../../test/support/plain-review.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { deliverDue } from "./deliver.ts";

/** A review whose store posts to a receiver on loopback, which answers with `receiver.status`. */
async function openWebhook() {
  const receiver = { status: 200, requests: [] };
  const server = createServer(async (request, response) => {
    receiver.requests.push({ headers: request.headers, body: await text(request) });
    response.writeHead(receiver.status, { location: "/elsewhere" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const review = await openPlainReview();
  const url = `http://127.0.0.1:${server.address().port}/private-path`;
  const { secret } = await review.person("webhook.set", { url });
  return {
    ...review,
    receiver,
    secret,
    url,
    stop,
    ask: (message) => review.agent("ask", { proposal: review.proposal, message }),
    deliver: (workspace = review.workspace) => deliverDue(workspace, new AbortController().signal),
    headlines: () => receiver.requests.map(({ body }) => JSON.parse(body).data.headline),
  };
}

test("new events of the chosen types are posted once, in order and signed", async () => {
  const { ask, agent, proposal, deliver, headlines, receiver, secret, cwd } = await openWebhook();
  const { questionId } = await ask("First?");
  await agent("comment", { proposal, message: "Not sent" });
  await ask("Second?");
  const rival = await openTestStore(cwd);
  await Promise.all([deliver(), deliver(rival.workspace)]);
  await deliver();
  expect(headlines()).toEqual(["First?", "Second?"]);

  const [{ headers, body }] = receiver.requests;
  const signature = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"))
    .update(`${questionId}.${headers["webhook-timestamp"]}.${body}`)
    .digest("base64");
  expect(headers).toMatchObject({
    "webhook-id": questionId,
    "webhook-signature": `v1,${signature}`,
  });
});

test("a failing delivery backs off, stops after six tries, shows as failed and can be resumed", async () => {
  const { ask, deliver, receiver, person, headlines, cwd } = await openWebhook();
  await ask("First?");
  await ask("Second?");
  receiver.status = 503;
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const pauses = [];
  for (;;) {
    await deliver();
    await deliver();
    const { retryAt } = (await person("webhook.status")).failure;
    if (!retryAt) break;
    pauses.push((Date.parse(retryAt) - Date.now()) / 1000);
    vi.setSystemTime(retryAt);
  }
  expect(pauses).toEqual([1, 5, 30, 120, 600]);
  expect(headlines()).toEqual(Array(6).fill("First?"));
  const status = await asHere(cwd, PERSON)("webhook", "status");
  expect(status).toMatchObject({
    exit: 1,
    state: "failed",
    pending: 2,
    failure: { error: "HTTP 503" },
  });
  expect(JSON.stringify(status)).not.toMatch(/private-path|whsec_/);

  receiver.status = 204;
  expect(await person("webhook.deliver")).toMatchObject({ state: "ok", delivered: 2, pending: 0 });
});

test("a redirect is not followed, an event can be given up, and a closed port is named", async () => {
  const { ask, receiver, person, headlines, stop } = await openWebhook();
  await ask("Refused?");
  receiver.status = 307;
  expect(await person("webhook.deliver")).toMatchObject({
    state: "retrying",
    failure: { error: "HTTP 307" },
  });
  expect(await person("webhook.deliver", { skip: true })).toMatchObject({
    state: "ok",
    pending: 0,
  });
  expect(headlines()).toEqual(["Refused?"]);
  stop();
  await ask("Anyone?");
  expect((await person("webhook.deliver")).failure.error).toMatch(/ECONN|closed/);
});

test("a running MCP server delivers", async () => {
  const { cwd, proposal, headlines } = await openWebhook();
  await (await startMcp(cwd)).call("ask", { proposal, message: "There?" });
  await expect.poll(headlines, { timeout: 30_000 }).toEqual(["There?"]);
});

test("only a person sets it, to a web address and known types; once removed it is silent", async () => {
  const { agent, person, url, ask, deliver } = await openWebhook();
  expect(await refusal(agent("webhook.set", { url }))).toBe("PERSON_REQUIRED");
  const bad = [
    { url: "file:///a" },
    { url: url.replace("//", "//me:pw@") },
    { url, types: ["x"] },
    { url, secret: "short" },
  ];
  for (const input of bad)
    expect(await refusal(person("webhook.set", input))).toBe("INVALID_INPUT");
  await ask("Unsent?");
  expect((await person("webhook.remove")).state).toBe("off");
  expect(await deliver()).toBe(0);
});
