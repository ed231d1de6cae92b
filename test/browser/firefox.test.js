import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { launch } from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { AGENT, as, serve } from "../support/cli.js";
import { repository } from "../support/folders.js";
import { AFTER, BEFORE, eventually } from "./scene.js";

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
  // Puppeteer, since Playwright's BiDi client needs commands that Firefox ESR lacks.
  const browser = await launch({
    browser: "firefox",
    executablePath,
    defaultViewport: { width: 1440, height: 860 },
    extraPrefsFirefox: { "network.dns.disabled": true },
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const click = (name) => page.locator(`::-p-xpath(//button[normalize-space()="${name}"])`).click();
  const follow = (name) => page.locator(`::-p-xpath(//a[contains(., "${name}")])`).click();
  async function send(text) {
    await page.waitForSelector("textarea:focus");
    await page.keyboard.type(text);
    await page.keyboard.down("Control");
    await page.keyboard.press("Enter");
    await page.keyboard.up("Control");
  }
  // The diff is in a shadow root, whose changes `waitForSelector` does not observe.
  const inDiff = (selector) => page.$(`body >>> ${selector}`);
  const changed = (text) => inDiff(`[data-diff-span] ::-p-text(${text})`);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));

  await page.goto(server.url);
  await follow("Cap the retries");
  await eventually(() => inDiff("[style*=token-keyword]")).toBeTruthy();
  await eventually(async () => {
    await page.mouse.move(0, 0);
    await (await changed("backOff")).hover();
    await (await inDiff('[aria-label="Comment here"]')).click();
    return true;
  }).toBe(true);
  await send("Name the cap.");
  await page.waitForSelector("article ::-p-text(Name the cap.)");
  await click("Request changes");
  await send("One name is missing.");
  expect(await agent("wait", proposalId, "--timeout", "30")).toMatchObject({
    status: "needs_changes",
    comments: [{ body: "Name the cap.", path: "src/retry.ts", lines: { start: 30, end: 30 } }],
  });

  repo.write({ "src/retry.ts": AFTER["src/retry.ts"].replace("backOff(30)", "backOff(CAP)") });
  await agent("propose");
  await follow("Inbox");
  await follow("Cap the retries");
  await eventually(() => changed("CAP")).toBeTruthy();
  await click("Accept");
  await page.waitForSelector("button::-p-text(Accept revision 2)");
  await send("That reads well.");
  expect(await agent("wait", proposalId, "--timeout", "30")).toMatchObject({ status: "accepted" });
  expect(faults).toEqual([]);
});
