import { chmodSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { limits } from "../../src/base/limits.ts";
import { describeInBrowser, expectValidPage } from "../support/browser.js";
import { repository } from "../support/folders.js";
import { button, eventually, field, file, isOnScreen, line, reviewing, steps } from "./scene.js";

/** A GIF that is one pixel high. */
function image(width) {
  const bytes = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");
  bytes.writeUInt16LE(width, 6);
  return bytes;
}

describeInBrowser("reading a change", () => {
  test("a line that one commit adds and the next removes is on the page", async () => {
    const { page } = await reviewing({
      before: { "a.txt": "one\n" },
      after: { "a.txt": "one\ntwo\n<b>password</b>\n" },
      prepare(repo) {
        repo.git("switch", "--create", "work");
        repo.commit();
        repo.write({ "a.txt": "one\ntwo\n" });
        repo.commit();
      },
    });
    await page.getByText("+a.txt: <b>password</b>").waitFor();
    await expectValidPage(page);
  });

  test("the keyboard alone comments on lines, marks files and decides", async () => {
    const { page, recorded } = await reviewing();
    const press = async (keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    async function write(label, text) {
      await field(page, label).and(page.locator(":focus")).waitFor();
      await page.keyboard.type(text);
      await press(["Control+Enter"]);
      await field(page, label).waitFor({ state: "detached" });
    }

    await line(page, "backOff(30)").waitFor();
    await press("jjjjc");
    await write("Comment on old line 30", "just a removed line");
    await press("jJJc");
    await write("Comment on lines 30–32", "a range");
    await press("e");
    await line(page, "step1 =").waitFor();
    await press("vc");
    await write("Comment on notes.md", "a file");
    await page.getByText("1 of 2 viewed").waitFor();

    await press("?");
    await page.getByRole("dialog").getByText("Extend the selection down").waitFor();
    await expectValidPage(page);
    await press(["Escape"]);
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await press("R");
    await write("Reason", "no");
    expect(await recorded()).toMatchObject({
      status: "rejected",
      comments: [
        { body: "just a removed line", side: "before", lines: { start: 30, end: 30 } },
        { body: "a range", side: "after", lines: { start: 30, end: 32 } },
        { body: "a file", path: "notes.md", lines: null },
      ],
    });
  });

  test("a thread on a folded line shows, and takes replies, corrections and resolving", async () => {
    const { page, agent, proposalId, recorded } = await reviewing();
    const retry = file(page, "src/retry.ts");
    await button(page, "Split").click();
    await retry.locator("[data-deletions]").getByText("wait").first().waitFor();
    expect(await line(retry, "step40 =").count()).toBe(0);
    await button(retry, "Show more lines").last().click();
    await line(retry, "step40 =").first().waitFor();

    await agent("comment", {
      proposal: proposalId,
      message: "Up here",
      path: "src/retry.ts",
      line: 2,
    });
    const thread = retry.getByRole("article");
    await button(thread, "Reply").click();
    await field(thread, "Reply").fill("Agred");
    await page.reload();
    await field(thread, "Reply").press("Control+Enter");
    await button(thread, "Correct").click();
    await field(thread, "Correction").fill("Agreed");
    await button(thread, "Save correction").click();
    await thread.getByText("Corrected").waitFor();
    await button(thread, "Resolve").click();
    await retry.getByRole("button", { name: /^Resolved/ }).waitFor();
    const [start, reply] = (await recorded()).comments;
    expect([start.resolved, reply.replyTo, reply.body]).toEqual([true, start.id, "Agreed"]);
  });

  test.skipIf(process.platform === "win32")("a change with no lines says what it is", async () => {
    const library = repository({ "lib.txt": "lib\n" });
    const { page } = await reviewing({
      before: {
        "logo.gif": image(40),
        "data.bin": "\0a",
        "run.sh": "true\n",
        "old.txt": "Same.\n",
      },
      after: {
        "logo.gif": image(80),
        "data.bin": "\0abc",
        "yarn.lock": "pinned\n",
        "huge.bin": "",
        empty: "",
      },
      prepare({ root, git }) {
        chmodSync(join(root, "run.sh"), 0o755);
        symlinkSync("run.sh", join(root, "link"));
        truncateSync(join(root, "huge.bin"), limits.capturedFileBytes + 1);
        git("mv", "old.txt", "new.txt");
        git("clone", "--quiet", library.root, "library");
        git("add", "library");
      },
    });
    await page.setViewportSize({ width: 1440, height: 1400 });
    const sayings = {
      "data.bin": "Binary file: 2 B → 4 B",
      empty: "An empty file, added.",
      "huge.bin": "only its size and hash are recorded: nothing → 50 MB",
      library: `commit ${library.git("rev-parse", "HEAD").slice(0, 10)}`,
      link: "symlink",
      "new.txt": "Renamed from old.txt.",
      "run.sh": "Mode changed: file → executable.",
      "yarn.lock": "generated",
    };
    for (const [path, saying] of Object.entries(sayings))
      await file(page, path).getByText(saying).waitFor();
    const images = file(page, "logo.gif").locator("img");
    await eventually(() =>
      images.evaluateAll((all) => all.map((each) => each.naturalWidth)),
    ).toEqual([40, 80]);

    expect(await line(page, "pinned").count()).toBe(0);
    await button(file(page, "yarn.lock"), "yarn.lock").click();
    await line(page, "pinned").waitFor();
    await expectValidPage(page);
  });

  test("a large review draws and fetches only what is near the screen", async () => {
    const paths = Array.from({ length: 150 }, (_, n) => `src/part${1000 + n}.txt`);
    const { page, agent, proposalId } = await reviewing({
      before: { "src/rewritten.txt": steps(20_000) },
      after: {
        ...Object.fromEntries(paths.map((path) => [path, `${path}\n${steps(50)}`])),
        "src/rewritten.txt": steps(20_000).replaceAll("wait", "sleep"),
      },
    });
    await agent("comment", {
      proposal: proposalId,
      message: "Far down",
      path: "src/rewritten.txt",
      line: 15_000,
    });
    await page.getByRole("link", { name: "Far down" }).click();
    await eventually(() => isOnScreen(file(page, "src/rewritten.txt").getByText("Far down"))).toBe(
      true,
    );
    expect(await page.locator("[data-line]").count()).toBeLessThan(500);
    await file(page, "src/rewritten.txt").getByText("shows as wholly replaced").waitFor();

    await page.getByRole("searchbox", { name: "Find a file" }).fill("part1077");
    await page.keyboard.press("Enter");
    await eventually(() => isOnScreen(line(page, "src/part1077.txt"))).toBe(true);
    const fetched = await page.evaluate(() =>
      performance.getEntriesByType("resource").map(({ name }) => name),
    );
    expect(fetched.filter((url) => url.includes("/api/content/")).length).toBeLessThan(20);
  });
});
