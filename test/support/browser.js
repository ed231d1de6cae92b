import { once } from "node:events";
import { createServer } from "node:http";
import { AxeBuilder } from "@axe-core/playwright";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchChromium, noChromium } from "../browser/chromium.js";

/** Every page has to hold up in each of these. */
export const looks = [
  { width: 1440, colorScheme: "light" },
  { width: 1440, colorScheme: "dark" },
  { width: 375, colorScheme: "light" },
  { width: 375, colorScheme: "dark" },
];

/** What a theme or a width can break: colours, scrolling, and names that are hidden to save room. */
const RULES_OF_A_LOOK = [
  "color-contrast",
  "link-in-text-block",
  "scrollable-region-focusable",
  "button-name",
  "link-name",
  "label",
];

let browser;

/** A `describe` whose tests share one Chromium. With none they are skipped, and fail on CI. */
export function describeInBrowser(name, tests) {
  if (noChromium && process.env.CI) return test(name, () => expect.unreachable(noChromium));
  if (noChromium) {
    process.stderr.write(`Skipped the browser tests "${name}": ${noChromium}.\n`);
    return describe.skip(name, tests);
  }
  return describe(name, () => {
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());
    tests();
  });
}

/**
 * Opens `url` in a fresh profile. The test fails if the page ever throws, opens a dialog, breaks
 * its content security policy or asks another origin for anything.
 */
export async function openPage(url, { width, colorScheme } = looks[0]) {
  const context = await browser.newContext({
    viewport: { width, height: 860 },
    colorScheme,
    // A test's TLS proxy signs its own certificate.
    ignoreHTTPSErrors: true,
  });
  context.setDefaultTimeout(30_000);
  const { origin } = new URL(url);
  const faults = [];
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });

  // Only watched: intercepting would turn the cache off, and the browser resolves no other host.
  context.on("request", (request) => {
    const target = new URL(request.url());
    // A workbench moves to localhost for a passkey.
    if (target.host && target.origin !== origin && target.hostname !== "localhost")
      faults.push(`An outside request: ${target}`);
  });
  context.on("weberror", (failure) => faults.push(failure.error().stack));
  context.on("dialog", (dialog) => {
    faults.push(`A script opened a dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  context.on("console", (message) => {
    if (/Content Security Policy/i.test(message.text())) faults.push(message.text());
  });

  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** What is on screen has no sideways scroll, small target, axe violation or element from stored HTML. */
export async function expectValidPage(page) {
  await page.locator(".loading, [aria-busy=true]").first().waitFor({ state: "detached" });
  expect(await page.evaluate(findOverflow)).toEqual([]);
  expect(await page.evaluate(findSmallTargets)).toEqual([]);
  expect(await page.locator("[data-stored-html], a[href^='javascript:' i]").count()).toBe(0);
  expect(await findViolations(page)).toEqual([]);
}

/** The same, and then at the other width in the other theme: no rule depends on both at once. */
export async function expectValidInBothThemes(page) {
  await expectValidPage(page);
  const size = page.viewportSize();
  const wasDark = await page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches);
  await page.setViewportSize({ ...size, width: size.width === 375 ? 1440 : 375 });
  await page.emulateMedia({ colorScheme: wasDark ? "light" : "dark" });
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  expect(await page.evaluate(findOverflow)).toEqual([]);
  expect(await page.evaluate(findSmallTargets)).toEqual([]);
  expect(await findViolations(page, RULES_OF_A_LOOK)).toEqual([]);
  await page.setViewportSize(size);
  await page.emulateMedia({ colorScheme: wasDark ? "dark" : "light" });
}

async function findViolations(page, runOnly) {
  const options = { resultTypes: ["violations"], runOnly };
  // Loading axe costs more than running it, so a page keeps it.
  const { violations } = (await page.evaluate(() => "axe" in window))
    ? await page.evaluate((given) => window.axe.run(given), options)
    : await new AxeBuilder({ page }).setLegacyMode().options(options).analyze();
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`),
  );
}

/** Runs in the page. A pane that scrolls, or cuts its content off, counts like the page itself. */
function findOverflow() {
  const isPane = (element) => getComputedStyle(element).overflowY === "auto";
  const panes = [...document.querySelectorAll("body *")].filter(isPane);
  return [document.documentElement, ...panes]
    .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth + 1)
    .map(({ tagName, className, scrollWidth }) => `${tagName}.${className}: ${scrollWidth}px`);
}

/** Runs in the page. A target is 24 px each way, and at a phone's width a main action is 44 px high. */
function findSmallTargets() {
  const TARGETS = "a[href], button, [role=button], summary, input, select, textarea";
  const MAIN = `.button:is([data-look=primary], [data-look=danger]), .top-bar nav a,
    :is(.decision-buttons, .selection-choices, .composer-buttons) > .button`;
  const roots = [...document.querySelectorAll("*")].flatMap(({ shadowRoot }) => shadowRoot ?? []);
  const isInSentence = (target) =>
    getComputedStyle(target).display === "inline" &&
    (target.closest(".markdown, .prose") ||
      target.parentElement.textContent !== target.textContent);
  return [document, ...roots]
    .flatMap((root) => [...root.querySelectorAll(TARGETS)])
    .filter(
      (target) => target.checkVisibility({ visibilityProperty: true }) && !isInSentence(target),
    )
    .flatMap((target) => {
      const { width, height } = (target.closest("label") ?? target).getBoundingClientRect();
      const least = innerWidth < 720 && target.matches(MAIN) ? 44 : 24;
      if (Math.round(width) >= 24 && Math.round(height) >= least) return [];
      return `${Math.round(width)}×${Math.round(height)} px: ${target.outerHTML.slice(0, 160)}`;
    });
}

/** Markdown that tries every way out of being text. Its URLs lead to a server that must stay idle. */
export async function hostileMarkdown() {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    expect(requests).toEqual([]);
  });

  const elsewhere = `http://127.0.0.1:${server.address().port}`;
  return [
    "Stored text stays **text**.",
    `<img data-stored-html src="${elsewhere}/tag.png" onerror="alert(1)">`,
    "<script data-stored-html>alert(2)</script>",
    `![pixel](${elsewhere}/pixel.png) [run](javascript:alert(3)) [visit](${elsewhere}/page)`,
    "x".repeat(200),
  ].join("\n\n");
}
