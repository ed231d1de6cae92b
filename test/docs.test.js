import { describe, expect, test } from "vitest";
import { follow } from "./docs/follow.js";
import { brokenLinks, wrongMentions } from "./docs/mentions.js";
import { parsePage, readPages } from "./docs/page.js";

// CONTRIBUTING.md says how a page is read. library.test.js runs the library's examples.
const pages = readPages();

describe("the manual", () => {
  test.for(pages.filter(({ steps }) => steps.length > 0).map((page) => [page.path, page]))(
    "%s does what it says",
    { timeout: 240_000 },
    ([, page]) => follow(page),
  );

  test("runs every block but the npm commands that work on this checkout", () => {
    const unrun = pages.flatMap(({ blocks, steps }) =>
      blocks.filter(({ language, at }) => language === "sh" && !steps.some((s) => s.at === at)),
    );
    expect(unrun.filter(({ code }) => !code.startsWith("npm ")).map(({ at }) => at)).toEqual([]);
  });

  test("names only what exists", () => {
    expect(pages.flatMap(wrongMentions)).toEqual([]);
  });

  test("shows only JSON that parses", () => {
    const samples = pages.flatMap(({ blocks }) => blocks).filter((b) => b.language === "json");
    for (const { at, code } of samples) expect(() => JSON.parse(code), at).not.toThrow();
  });

  test("links only to what exists", () => {
    expect(pages.flatMap((page) => brokenLinks(page, pages))).toEqual([]);
  });

  test("has every page in the README's table", () => {
    const [readme, ...others] = pages;
    expect(readme.links).toEqual(expect.arrayContaining(others.map(({ path }) => path)));
  });
});

describe("a wrong page is noticed", () => {
  const pageOf = (text) => parsePage("docs/wrong.md", text);
  const block = (code, output = "") =>
    `\`\`\`sh\n${code}\n\`\`\`\n\n\`\`\`text\n${output}\n\`\`\`\n`;

  test.for([
    ["exits with 1, not 0", block("countersign show 3f9a0c41d2")],
    ["exits with 0, not 3", block("true", "(exit code 3)")],
    ["has a command that exits with 1", block("false\ntrue")],
    ["has a command that exits with 1", block("false\nfalse", "(exit code 1)")],
    ["does not print: first", block("echo first; echo second", "second\nfirst")],
    ["does not print: 3f9a0c41d2", block("echo aaaaaaa; echo bbbbbbb", "3f9a0c41d2\n3f9a0c41d2")],
    ["does not keep running", block("true", "Listening\n(keeps running)")],
  ])("a block that %s", async ([why, text]) => {
    await expect(follow(pageOf(text))).rejects.toThrow(`docs/wrong.md:1 ${why}`);
  });

  test.for([
    ["countersign approve 3f9a", "there is no command approve"],
    ["doc publish", "there is no command publish"],
    ["countersign land 3f9a --squash", "land has no flag --squash"],
    ["--squash", "no command has --squash"],
    ["npm run deploy", "there is no script deploy"],
    ["NO_SUCH_CODE", "the source lacks it"],
    ["src/nowhere.ts", "there is no such path"],
  ])("a mention of %s", ([span, why]) => {
    expect(wrongMentions(pageOf(`Use \`${span}\`.`))).toEqual([expect.stringContaining(why)]);
  });

  test("a link to a missing page or heading", () => {
    const page = pageOf("[a](gone.md) [b](store.md#gone) [c](store.md#limits)");
    expect(brokenLinks(page, pages)).toEqual([
      "docs/wrong.md: gone.md",
      "docs/wrong.md: store.md#gone",
    ]);
  });
});
