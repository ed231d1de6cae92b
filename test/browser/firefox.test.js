import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { firefox } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { AGENT, as, serve } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { AFTER, BEFORE, button, field, file, line, link, startComment } from "./scene.js";

const { COUNTERSIGN_FIREFOX, PATH = "", CI } = process.env;

const usualPlaces = [
  ...PATH.split(delimiter).flatMap((folder) =>
    ["firefox-esr", "firefox", "firefox.exe"].map((name) => join(folder, name)),
  ),
  "/Applications/Firefox.app/Contents/MacOS/firefox",
];
const executablePath = (COUNTERSIGN_FIREFOX ? [COUNTERSIGN_FIREFOX] : usualPlaces).find(existsSync);
const NO_FIREFOX =
  "No Firefox was found. Install it (`apt install firefox-esr`), or set COUNTERSIGN_FIREFOX";

// Firefox ESR lacks the command with which Playwright sets its defaults for these.
const NO_EMULATION = { colorScheme: null, reducedMotion: null, forcedColors: null, contrast: null };

test("in Firefox, a person comments on a line, asks for changes and accepts the next revision", async ({
  skip,
}) => {
  skip(!executablePath && !CI, NO_FIREFOX);
  expect(executablePath, NO_FIREFOX).toBeDefined();
  const repo = repository(BEFORE);
  repo.write(AFTER);
  const agent = as(repo.root, AGENT);
  const { proposalId } = await agent("propose", "-m", "Cap the retries");
  const server = await serve(repo.root);
  // This channel drives an ordinary Firefox, over WebDriver BiDi. It resolves no host name.
  const browser = await firefox.launch({
    channel: "moz-firefox",
    executablePath,
    firefoxUserPrefs: { "network.dns.disabled": true },
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, ...NO_EMULATION });
  page.setDefaultTimeout(30_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));

  await page.goto(server.url);
  await link(page, "Cap the retries").click();
  const retry = file(page, "src/retry.ts");
  await retry.locator("[style*=token-keyword]").first().waitFor();
  await startComment(retry, "backOff(30)");
  await field(page, "Comment on line 30").fill("Name the cap.");
  await button(retry, "Comment").click();
  await retry.locator("article", { hasText: "Name the cap." }).waitFor();
  await button(page, "Request changes").click();
  await field(page, "Reason").fill("One name is missing.");
  await page.keyboard.press("ControlOrMeta+Enter");
  expect(await agent("wait", proposalId, "--timeout", "30")).toMatchObject({
    status: "needs_changes",
    comments: [{ body: "Name the cap.", path: "src/retry.ts", lines: { start: 30, end: 30 } }],
  });

  repo.write({ "src/retry.ts": AFTER["src/retry.ts"].replace("backOff(30)", "backOff(CAP)") });
  await agent("propose");
  await link(page, "Inbox").click();
  await link(page, "Cap the retries").click();
  await line(retry, "backOff(CAP)").waitFor();
  await button(page, "Accept").click();
  await button(page, "Accept revision 2").click();
  expect(await agent("wait", proposalId, "--timeout", "30")).toMatchObject({ status: "accepted" });
  expect(faults).toEqual([]);
});
