import { expect, test } from "vitest";
import { describeInBrowser } from "../support/browser.js";
import { button, commitAndCutOff, field, reviewing } from "./scene.js";

const FORM = "Comment on this revision";

async function send(page, text) {
  await field(page, FORM).fill(text);
  await button(page, "Comment").click();
}

const bodies = ({ comments }) => comments.map(({ body }) => body);
const formEmptied = (page) => field(page, FORM).and(page.locator(":placeholder-shown")).waitFor();

describeInBrowser("a request that gets no answer", () => {
  test("has one effect whether it was cut off before or after its commit, and the page says what it knows", async () => {
    const { page, server, recorded } = await reviewing();
    await page.route("**/api/comment", (route) => route.abort(), { times: 1 });
    await send(page, "Once");
    await page.getByText("That was not recorded").waitFor();
    expect(bodies(await recorded())).toEqual([]);

    await button(page, "Comment").click();
    await formEmptied(page);
    expect(bodies(await recorded())).toEqual(["Once"]);

    // After its commit, also across a reload.

    await page.route("**/api/comment", commitAndCutOff, { times: 1 });
    await send(page, "First");
    await formEmptied(page);

    await page.route("**/api/comment", commitAndCutOff, { times: 1 });
    await page.route("**/api/requests/*", (route) => route.abort());
    await send(page, "Second");
    await page.getByText("Asking the server what happened").waitFor();
    expect(await button(page, "Comment").isDisabled()).toBe(true);

    await page.goto("about:blank");
    await page.unrouteAll();
    await page.goBack();
    await formEmptied(page);
    expect(bodies(await recorded())).toEqual(["Once", "First", "Second"]);

    await server.stop("SIGKILL");
    await page.getByText("The server is out of reach").waitFor();
    await page.clock.install();
    await send(page, "Still here");
    while (!(await button(page, "Check again").isVisible())) await page.clock.runFor(4000);
    expect(await field(page, FORM).inputValue()).toBe("Still here");
  });
});
