import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";
import { pipeline } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { describeInBrowser, expectValidInBothThemes, openPage } from "../support/browser.js";
import { serve } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { freePort } from "../support/ports.js";
import { openTestStore } from "../support/store.js";
import { AFTER, BEFORE, button, field } from "./scene.js";

const SELF_SIGNED =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1 -keyout -";

/** Ends TLS, and passes each request on with its Host, as the manual's proxy does. */
async function tlsProxyTo(port) {
  const pem = execFileSync("openssl", SELF_SIGNED.split(" "), { stdio: "pipe" });
  const proxy = createServer({ key: pem, cert: pem }, (incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const upstream = request({ host: "127.0.0.1", port, method, path, headers }, (answer) =>
      pipeline(answer, outgoing.writeHead(answer.statusCode, answer.headers), () => {}),
    );
    upstream.on("error", () => outgoing.headersSent || outgoing.writeHead(502).end("Bad Gateway"));
    outgoing.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return `https://127.0.0.1:${proxy.address().port}`;
}

describeInBrowser("a shared server behind a TLS proxy", () => {
  test("people sign in with a token and out again, and a refused token gets a plain page", async () => {
    const repo = repository(BEFORE);
    repo.write(AFTER);
    const { person, agent } = await openTestStore(repo.root);
    const { proposalId } = await agent("propose", { title: "Cap the retries" });
    const tokenFor = async (actor, role) => (await person("token.create", { actor, role })).token;
    const lead = await tokenFor("person:lead@example.com");
    const second = await tokenFor("person:second@example.com");
    const port = await freePort();
    const origin = await tlsProxyTo(port);
    const server = await serve(repo.root, {}, ["serve", "--origin", origin, "--port", `${port}`]);

    const address = `${origin}/proposals/${proposalId}`;
    const page = await openPage(origin);
    expect((await page.goto(`${address}?token=wrong`)).status()).toBe(401);
    const expectPlainly = async (words) => {
      await page.getByText(words).waitFor();
      expect(await page.locator("body").innerText()).not.toMatch(/countersign open|"code"/);
    };
    const signIn = async (token) => {
      await page.getByLabel("Token").fill(token);
      await button(page, "Sign in").click();
    };
    await expectPlainly("That token is wrong");
    expect(page.url()).toBe(address);
    await signIn(await tokenFor("agent:other-instance", "federation"));
    await expectPlainly("A federation token");
    await signIn("wrong ✓");
    await page.getByRole("alert").getByText("That token is wrong").waitFor();
    await expectValidInBothThemes(page);

    await signIn(` ${lead} `);
    await field(page, "Comment on this revision").fill("Through the proxy");
    await button(page, "Comment").click();
    await page.locator("article", { hasText: "Through the proxy" }).waitFor();
    expect((await person("proposal", { id: proposalId })).comments).toMatchObject([
      { actor: "person:lead@example.com" },
    ]);
    expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);
    await agent("comment", { proposal: proposalId, message: "Arrives by itself" });
    await page.getByText("Arrives by itself").waitFor();
    await expectValidInBothThemes(page);

    await button(page, "Sign out").click();
    await expectPlainly("You are not signed in");
    expect(await page.context().cookies()).toEqual([]);

    await page.goto(`${address}?token=${second}`);
    await page.getByTitle("person:second@example.com").waitFor();
    await person("token.revoke", { id: "person:second@example.com" });
    await expectPlainly("or was revoked");

    await signIn(lead);
    await page.getByText("Arrives by itself").waitFor();
    await server.stop("SIGTERM");
    await expectPlainly("The server is out of reach");
    await button(page, "Sign out").click();
    await expectPlainly("You are still signed in");
  });
});
