import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { addAuthenticator } from "../support/authenticator.js";
import { describeInBrowser, expectValidInBothThemes, openPage } from "../support/browser.js";
import { PERSON, run, serve, start } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { openTestStore } from "../support/store.js";
import { AFTER, BEFORE, button, eventually, field, reviewing, visit } from "./scene.js";

describeInBrowser("passkeys", () => {
  test("a person enrols one, and then signs in the workbench and from the terminal", async () => {
    const { repo, page, person, agent, workspace, proposalId, recorded } = await reviewing();
    const authenticator = await addAuthenticator(page);
    await field(page, "Comment on this revision").fill("Typed before the move");
    await button(page, "Passkeys").click();
    await page.waitForURL(/localhost/);
    await button(page, "Add a passkey").dblclick();
    await page.getByText("Not on the pinned ref").waitFor();
    await expectValidInBothThemes(page);
    expect((await person("passkey.list")).passkeys).toHaveLength(1);
    await person("passkey.require");
    repo.git("add", ".countersign");
    repo.git("commit", "--message=Require a passkey");
    await person("trust.set", { ref: repo.git("rev-parse", "HEAD") });

    await visit(page, `/proposals/${proposalId}`);
    await eventually(() => field(page, "Comment on this revision").inputValue()).toBe(
      "Typed before the move",
    );
    await button(page, "Accept").click();
    const reason = field(page, "Reason");
    await reason.fill("Capped well");
    await authenticator.send("setUserVerified", { isUserVerified: false });
    await reason.press("Control+Enter");
    await page.getByText("No passkey signed it").waitFor();
    expect([await reason.inputValue(), (await recorded()).decisions]).toEqual(["Capped well", []]);
    await authenticator.send("setUserVerified", { isUserVerified: true });
    await reason.press("Control+Enter");
    await page.getByText("Passkey", { exact: true }).waitFor();
    repo.commit();
    expect(await agent("gate", { range: "HEAD~..HEAD" })).toMatchObject({
      ok: true,
      commits: [{ passkey: true }],
    });
    expect((await run(repo.root, ["why", "notes.md"])).stdout).toContain("signature, passkey");

    // One touch signs two decisions, and the versions that they append.
    const revisions = [];
    for (const title of ["One", "Two"]) {
      const { versionId, documentId } = await person("doc.new", { title, body: "Old\n" });
      const edit = { document: documentId, base: versionId, body: "New\n", title };
      revisions.push((await agent("doc.propose", edit)).revisionId);
    }
    const head = await workspace.ledger.log.head();
    const touches = await authenticator.touches();
    const child = start(repo.root, ["accept", ...revisions], { env: { BROWSER: "true" } });
    onTestFinished(() => void child.kill());
    const [printed, ended] = [text(child.stdout), once(child, "close")];
    const [url] = /http:\S+/.exec(await once(child.stderr, "data"));
    await page.goto(url);
    await page.getByText(/accepted: revision .*Two/).waitFor();
    await expectValidInBothThemes(page);
    await button(page, "Sign").click();
    await page.getByText("Go back to your terminal").waitFor();
    expect((await ended)[0], await printed).toBe(0);
    expect(await authenticator.touches()).toBe(touches + 1);
    const added = await workspace.ledger.log.read(head, 10);
    expect(await Promise.all(added.map(({ id }) => person("event", { id })))).toMatchObject(
      Array(4).fill({ counts: true, provenance: { passkey: "valid" } }),
    );
  });

  test("on a shared server it signs its person in, and signs what they decide", async () => {
    const repo = repository(BEFORE);
    const { person, agent } = await openTestStore(repo.root);
    await person("trust.set", { ref: "main" });
    const { token } = await person("token.create", { actor: PERSON });
    const server = await serve(repo.root, {}, ["serve", "--port", "0"]);
    const origin = server.origin.replace("127.0.0.1", "localhost");
    const page = await openPage(`${origin}/passkeys?token=${token}`);
    await addAuthenticator(page);
    await button(page, "Add a passkey").click();
    const [key] = /passkey:\S+/.exec(await page.getByText("countersign key enroll").innerText());
    await button(page, "Sign out").click();
    await button(page, "Use a passkey").click();
    await page.getByText("That passkey is not enrolled here").waitFor();

    await person("key.enroll", { key });
    repo.commit();
    repo.write(AFTER);
    const { proposalId, revisionId } = await agent("propose");
    // Accepting it again with a passkey is no mere repeat.
    await person("decide", { revision: revisionId, value: "accepted" });
    const signIn = page.waitForResponse((each) => each.url().endsWith("/passkey") && each.ok());
    await eventually(async () => {
      await button(page, "Use a passkey")
        .click({ timeout: 500 })
        .catch(() => {});
      return button(page, "Sign out").isVisible();
    }).toBe(true);
    const replay = async (body) =>
      (await fetch("/sign-in/passkey", { method: "POST", body })).status;
    expect(await page.evaluate(replay, (await signIn).request().postData())).toBe(401);

    await visit(page, `/proposals/${proposalId}`);
    await button(page, "Accept").click();
    await button(page, "Accept revision 1").click();
    await page.getByText("Passkey", { exact: true }).waitFor();
    expect((await person("proposal", { id: revisionId })).decisions).toMatchObject([
      { replaced: true },
      { actor: PERSON, provenance: { passkey: "valid", signers: expect.arrayContaining([key]) } },
    ]);
    await person("token.revoke", { id: PERSON });
    await button(page, "Use a passkey").click();
    await page.getByText("has no token that is still good").waitFor();
  });
});
