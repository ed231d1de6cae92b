import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { describeInBrowser, openPage } from "../support/browser.js";
import { PERSON, serve } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { openTestStore } from "../support/store.js";
import { AFTER, BEFORE, button, field } from "./scene.js";

/** A development server on another port. Gives all that the browser told it, and all it could read. */
async function visitAnotherPort(page) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.headers);
    response.setHeader("content-type", "text/html").end("Hello");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const tab = await page.context().newPage();
  await tab.goto(`http://localhost:${server.address().port}/`);
  const readable = await tab.evaluate(() => [document.cookie, ...Object.values(localStorage)]);
  await tab.close();
  return { headers: requests[0], readable };
}

describeInBrowser("a server on another port", () => {
  test.each(["open", "serve"])(
    "gets nothing with which to read or decide on `%s`",
    async (name) => {
      const repo = repository(BEFORE);
      repo.write(AFTER);
      const { person, agent } = await openTestStore(repo.root);
      const { proposalId, revisionId } = await agent("propose", { title: "Cap the retries" });
      const made = await person("token.create", { actor: PERSON });
      const server = await serve(
        repo.root,
        {},
        name === "serve" ? [name, "--port", "0"] : undefined,
      );
      const token = server.token ?? made.token;
      const origin = server.origin.replace("127.0.0.1", "localhost");
      const page = await openPage(`${origin}/proposals/${proposalId}?token=${token}`);
      await page.getByText(/of \d+ viewed/).waitFor();
      expect(page.url()).not.toContain("token");

      const { headers, readable } = await visitAnotherPort(page);
      expect(readable).toEqual([""]);
      expect(JSON.stringify(headers)).not.toContain(token);
      const { cookie } = headers;
      const value = cookie.split("=")[1];
      const decision = {
        method: "POST",
        body: JSON.stringify({ revision: revisionId, value: "accepted" }),
      };
      for (const replayed of [
        { cookie },
        { cookie, "token-half": value },
        { authorization: `Bearer ${value}` },
      ]) {
        const send = (path, init) =>
          fetch(server.origin + path, {
            ...init,
            headers: { ...replayed, "idempotency-key": "k" },
          });
        for (const path of ["/api/inbox", "/api/changes", `/?token=${value}`])
          expect((await send(path)).status, path).toBe(401);
        expect((await send("/api/decide", decision)).status).toBe(401);
        expect((await send("/api/move", { method: "POST", body: '{"drafts":[]}' })).status).toBe(
          401,
        );
        expect(await (await send("/")).text()).not.toContain("data-token-half");
      }
      expect((await person("proposal", { id: proposalId })).decisions).toEqual([]);

      const second = await page.context().newPage();
      await second.goto(page.url());
      await field(second, "Comment on this revision").fill("From a second tab");
      await button(second, "Comment").click();
      await second.locator("article", { hasText: "From a second tab" }).waitFor();
      await page.reload();
      await page.locator("article", { hasText: "From a second tab" }).waitFor();
      await agent("comment", { proposal: proposalId, message: "Arrives by itself" });
      await page.getByText("Arrives by itself").waitFor();
    },
  );
});
