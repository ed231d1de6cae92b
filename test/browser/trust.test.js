import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { keyFromSeed } from "../../src/store/ledger/did-key.ts";
import { sealEvent, toEntry } from "../../src/store/ledger/event.ts";
import { signerWith } from "../../src/trust/keys.ts";
import { describeInBrowser, expectValidInBothThemes } from "../support/browser.js";
import { AGENT } from "../support/cli.js";
import { BEFORE, button, file, line, reviewing, visit } from "./scene.js";

/** An acceptance made on another machine, arriving as a sync would bring it. */
async function acceptFromElsewhere({ workspace, proposalId, revisionId }, actor, alter) {
  const seed = randomBytes(32);
  const key = { actor, did: keyFromSeed(seed).did, seed: seed.toString("base64") };
  const event = sealEvent({
    type: "decision.made",
    subject: proposalId,
    actor,
    source: "countersign",
    key: actor,
    occurredAt: "2026-01-01T00:00:00.000Z",
    payload: { revision: revisionId, value: "accepted", replaces: [] },
  });
  const entry = toEntry(event, [proposalId], alter(await signerWith(key)(event)));
  await workspace.ledger.log.append({ entries: [{ ...entry, arrival: "test" }] });
  return key.did;
}

describeInBrowser("trust and erasure", () => {
  test("what does not count says why, and erased content leaves an open page as removed", async () => {
    const actors = { [AGENT]: { actsFor: [{ person: "lead@example.com", from: "2020-01-01" }] } };
    const scene = await reviewing({
      before: { ...BEFORE, ".countersign/actors.json": JSON.stringify(actors) },
    });
    const { page, person, revisionId, revise, recorded } = scene;
    await page.locator(".review-header").getByText("for lead@example.com").waitFor();
    expect(await page.getByText(/^(valid|unsigned|untrusted key)$/i).count()).toBe(0);

    const did = await acceptFromElsewhere(scene, "person:peer@example.com", (signed) => signed);
    await acceptFromElsewhere(scene, "person:bare@example.com", () => []);
    await acceptFromElsewhere(scene, "person:forged@example.com", ([signature]) => [
      signature.replace(" 2", " 1"),
    ]);
    await button(page, "3 unverified decisions").waitFor();
    const card = (name) => page.locator("article", { hasText: name });
    await card("peer@").getByText("untrusted key").waitFor();
    await card("peer@").getByText(`key enroll --local person:peer@example.com ${did}`).waitFor();
    await card("bare@").getByText("unsigned").waitFor();
    await card("forged@").getByText("invalid signature").waitFor();

    await person("comment", { proposal: revisionId, message: "Hush", path: "notes.md", line: 3 });
    await line(page, "Retries are capped.").waitFor();
    await person("erase", { id: revisionId, path: "notes.md" });
    await file(page, "notes.md").getByText("removed, still on disk").waitFor();
    await file(page, "notes.md").getByText("Hush").waitFor();
    expect(await page.getByText("Retries are capped.").count()).toBe(0);
    await expectValidInBothThemes(page);

    await person("compact");
    const later = await revise({ "notes.md": "Later.\n" });
    await file(page, "notes.md").getByText("removed, and gone").waitFor();
    await page.getByRole("link", { name: "Read revision 2" }).click();
    await file(page, "notes.md").getByText("The earlier text cannot be read").waitFor();
    await line(page, "Later.").waitFor();

    await visit(page, `/events/${later.revisionId}`);
    await page.getByText("Valid", { exact: true }).waitFor();
    await button(page, "Erase files…").click();
    const dialog = page.getByRole("dialog");
    await dialog.getByRole("link", { name: revisionId.slice(0, 10) }).waitFor();
    await expectValidInBothThemes(page);
    await button(dialog, "Erase for good").click();
    await page.getByText("removed, still on disk").waitFor();
    await expectValidInBothThemes(page);
    expect((await recorded()).title).toBe("Cap the retries");
    await page.getByRole("link", { name: "Open the proposal" }).click();
    await page.getByText("A person erased this content").waitFor();
  });

  test("a file that a git filter makes unreadable says so", async () => {
    const { page } = await reviewing({
      before: { ".gitattributes": "keys.txt filter=crypt\n" },
      after: { "keys.txt": "The door code is 4711\n" },
      prepare: (repo) => repo.git("config", "filter.crypt.clean", "gzip -n"),
    });
    const shown = await file(page, "keys.txt").textContent();
    expect(shown).toContain("kept as git's crypt filter stores it");
  });

  test("a possible secret is named by its place alone, until it is erased or overridden", async () => {
    const token = (seed) => ["ghp", seed.padStart(36, "aB3")].join("_");
    const { page, person } = await reviewing({
      after: { "real.ini": `\nKEY=${token("1")}\n`, "sample.ini": `KEY=${token("2")}\n` },
    });
    await page.getByRole("alert").getByText("2 possible secrets").waitFor();
    await button(page, "Findings").click();
    const card = (place) => page.getByRole("dialog").locator("article", { hasText: place });
    await button(card("sample.ini, line 1"), "Override…").click();
    await expectValidInBothThemes(page);
    const warnings = await page.locator("dialog, [role=alert]").allTextContents();
    expect(warnings.join()).not.toContain("aB3");

    await button(page, "Override").click();
    await card("sample.ini").waitFor({ state: "detached" });
    await button(card("real.ini, line 2"), "Erase real.ini…").click();
    await button(page, "Erase for good").click();
    await file(page, "real.ini").getByText("removed, still on disk").waitFor();
    await page.getByText("possible secret").waitFor({ state: "detached" });
    expect(await person("secrets.list")).toMatchObject({ open: 0, overridden: 1 });
  });
});
