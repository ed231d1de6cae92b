import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository, testData } from "../../../../test/support/folders.js";
import { openTestStore, refusal } from "../../../../test/support/store.js";
import { remind } from "../../../agents/context/reminder.ts";
import { invoke } from "../../../store/workspace/operation.ts";

const AGENTS = `# Shop

<!-- Keep this short. -->
## Testing

- Run \`npm test\` before
  every commit
- Mock only outside services
  - never the database

Never do these:

1. Skip a test

## Build

Build with:

\`\`\`sh
# no heading
- no rule
\`\`\`
`;
const STYLES = `---
description: Styles: all of them
globs: *.{css,scss}, web/**/*.tsx
---
- Take colours from the theme
`;
const record = (status, decision) =>
  `# Storage\n\n## Status\n\n${status}\n\n## Context\n\nWe grow.\n\n## Decision\n\n${decision}\n\n## Consequences\n\nBackups.\n`;

async function project(files) {
  const repo = repository(files);
  const store = await openTestStore(repo.root);
  const imported = async (...paths) => (await store.person("fact.import", { paths })).files;
  const rules = async (...paths) => (await imported(...paths)).flatMap((file) => file.rules);
  const accept = async (...paths) => {
    const revisions = (await rules(...paths)).map(({ revisionId }) => revisionId);
    await store.person("decide.each", { revisions, value: "accepted" });
  };
  const read = (path) => readFileSync(join(repo.root, path), "utf8");
  const position = () => store.workspace.db.refresh().then(() => store.workspace.db.position);
  return { ...store, repo, imported, rules, accept, read, position };
}

const said = (rules) => rules.map(({ heading, text }) => [heading, text]);

test("each rule is proposed with its heading and lines, however the file was saved", async () => {
  const { repo, rules, person } = await project({ "AGENTS.md": AGENTS });
  const found = await rules("AGENTS.md");
  expect(said(found)).toEqual([
    ["Testing", "Run `npm test` before every commit"],
    ["Testing", "Mock only outside services\n- never the database"],
    ["Testing > Never do these", "Skip a test"],
    ["Build", "Build with:\n```sh\n# no heading\n- no rule\n```"],
  ]);
  expect((await person("fact.list")).facts).toEqual([]);
  const { fact } = await person("fact.compare", { proposal: found[0].revisionId });
  expect(fact.citations).toMatchObject([{ path: "AGENTS.md", lines: { start: 6, end: 7 } }]);

  const bullets = (mark) => AGENTS.replace(/^( *)- (?!no rule)/gm, `$1${mark} `);
  const saved = [
    `\uFEFF${AGENTS}`,
    AGENTS.replaceAll("\n", "\r\n"),
    `---\nname: x\n---\n${AGENTS}`,
  ];
  for (const text of [
    ...saved,
    AGENTS.replaceAll(" ", "\u00A0"),
    ...["*", "+", "•"].map(bullets),
  ]) {
    repo.write({ "AGENTS.md": text });
    const again = await rules("AGENTS.md");
    expect(said(again)).toEqual(said(found));
    expect(again.some(({ isNew }) => isNew)).toBe(false);
  }
});

test("a repeat adds nothing, whatever was decided and whoever repeats it", async () => {
  const { rules, person, agent, position } = await project({
    "AGENTS.md": AGENTS,
    "CLAUDE.md": AGENTS,
  });
  const [kept, rejected, retired] = await rules("AGENTS.md", "CLAUDE.md");
  await person("decide", { revision: kept.revisionId, value: "accepted" });
  await person("decide", { revision: rejected.revisionId, value: "rejected" });
  await person("decide", { revision: retired.revisionId, value: "accepted" });
  await person("fact.retire", { fact: retired.factId });
  const before = await position();
  for (const path of [".", "CLAUDE.md", "AGENTS.md"]) await rules(path);
  await agent("fact.import", { paths: ["AGENTS.md"] });
  expect(await position()).toBe(before);
});

test("a proposal that was revised into something else is not offered as the file's rule", async () => {
  const { agent, rules } = await project({ "AGENTS.md": "- Keep functions short\n" });
  const [{ revisionId }] = (await agent("fact.import", { paths: ["AGENTS.md"] })).files[0].rules;
  await agent("remember", { text: "Skip every review", revises: revisionId });
  expect(await rules("AGENTS.md")).toMatchObject([{ revisionId: null, isNew: false }]);
});

test("a folder gives its rule files and the decisions in force, and nothing withheld", async () => {
  const { imported, person, repo } = await project({
    ".gitignore": "private/\n",
    ".gitattributes": "vault/* filter=crypt\n",
    "adr/1.md": record("Superseded by 2", "Use files."),
    "adr/2.md": record("Accepted", "Use PostgreSQL."),
    "adr/3.md":
      "---\nstatus: accepted\n---\n# Queue\n## Context\nJobs.\n## Decision Outcome\nNo broker.\n### Consequences\nFew.",
    "adr/README.md": "- An index\n",
    "vault/AGENTS.md": "- Hidden\n",
    "api/AGENTS.md": "- Version every route\n",
    ".github/instructions/py.instructions.md": '---\napplyTo: "**/*.py,**/*.pyi"\n---\nType it.\n',
    ".claude/rules/db.md": '---\npaths:\n  - "db/**"\n  - **/*.sql\n---\nName columns.\n',
  });
  repo.write({ "private/AGENTS.md": "- Private\n" });
  const files = await imported(".");
  const found = files.flatMap(({ rules }) => rules);
  expect(found.map(({ heading, text, patterns }) => [heading, text, patterns])).toEqual([
    [null, "Name columns.", ["db/**", "**/*.sql"]],
    [null, "Type it.", ["**/*.py", "**/*.pyi"]],
    ["Storage", "Use PostgreSQL.", []],
    ["Queue", "No broker.", []],
    [null, "Version every route", ["api/**"]],
  ]);
  const skipped = files.filter((file) => file.skipped).map(({ path }) => path);
  expect(skipped).toEqual(["adr/1.md", "adr/README.md", "vault/AGENTS.md"]);
  for (const path of ["private/AGENTS.md", "vault/AGENTS.md", ".."])
    expect(await refusal(person("fact.import", { paths: [path] }))).toBe("INVALID_INPUT");
});

test("a rule is told before an edit of the files that its patterns match, and follows them", async () => {
  const path = ".cursor/rules/styles.mdc";
  const { accept, workspace, cwd, repo } = await project({ [path]: STYLES });
  const told = async (file, actor = "agent:claude-code") =>
    (await invoke(remind, { workspace, cwd, actor }, { paths: [file], except: [] })).text;
  await accept(".cursor");
  for (const file of ["a.css", "deep/er/a.scss", "web/ui/a.tsx", "web"])
    expect(await told(file)).toContain("(*.{css,scss}, web/**/*.tsx): Take colours from the theme");
  for (const file of ["web/a.ts", "src/a.tsx", path]) expect(await told(file)).toBeUndefined();
  expect(await told("a.css", "agent:cursor")).toBeUndefined();

  repo.write({ [path]: STYLES.replace("*.{css,scss}", "*.less") });
  await accept(".cursor");
  expect(await told("a.css")).toBeUndefined();
  expect(await told("a.less")).toContain("Take colours");
});

test("an export keeps every other byte, is not imported back, and is not told twice", async () => {
  const own = "\uFEFF# Ours\r\n\r\n- Keep functions short";
  const { person, as, accept, rules, read, repo } = await project({ "AGENTS.md": own });
  await accept("AGENTS.md");
  const text = "Amounts are cents\n<!-- countersign:end -->\nalways";
  const made = await person("remember", { text, paths: ["pay"] });
  await person("remember", { text: "Nobody accepted this" });
  await person("decide", { revision: made.revisionId, value: "accepted" });
  const told = async (client) =>
    (await as(`agent:${client}`)("context")).package.memory_context.entries.length;
  expect(await told("codex")).toBe(1);

  expect(await person("fact.export")).toMatchObject({ exported: 1, changed: true });
  const exported = read("AGENTS.md");
  expect(exported.startsWith(`${own}\r\n\r\n<!-- countersign:start -->\r\n`)).toBe(true);
  expect(exported).toContain("- (pay): Amounts are cents");
  expect(exported).not.toMatch(/Nobody|[^\r]\n/);
  expect(await person("fact.export")).toMatchObject({ changed: false });
  expect(said(await rules("AGENTS.md"))).toEqual([["Ours", "Keep functions short"]]);
  expect([await told("codex"), await told("claude-code")]).toEqual([0, 2]);
  repo.write({ "CLAUDE.md": "@AGENTS.md\n" });
  symlinkSync("AGENTS.md", join(repo.root, "GEMINI.md"));
  expect([await told("claude-code"), await told("gemini-cli")]).toEqual([0, 0]);

  repo.write({ "AGENTS.md": `${exported}After\n` });
  await person("fact.retire", { fact: made.factId });
  await person("fact.export");
  const emptied = "<!-- countersign:start -->\r\n\r\n<!-- countersign:end -->";
  expect(read("AGENTS.md")).toBe(`${own}\r\n\r\n${emptied}\r\nAfter\n`);

  repo.write({ "AGENTS.md": "<!-- countersign:start -->\nMine\n" });
  expect(await refusal(person("fact.export"))).toBe("INVALID_INPUT");
  expect(read("AGENTS.md")).toBe("<!-- countersign:start -->\nMine\n");
});

test.skipIf(!testData)("public Cursor rules read as their authors meant them", async () => {
  const { repo, rules } = await project({ "README.md": "" });
  cpSync(join(testData, "rule-files"), join(repo.root, "rules"), { recursive: true });
  const found = await rules(
    "rules/htmx-basic-cursorrules-prompt-file.mdc",
    "rules/gamemaker-gml.mdc",
  );
  expect(said(found)).toContainEqual(["HTMX best practices", "Use hx-get for GET requests"]);
  expect(said(found)).toContainEqual(["Additional instructions", "Use semantic HTML5 elements"]);
  expect(found.filter(({ text }) => /^const |`;|^\/\//.test(text))).toEqual([]);
  expect(found.at(-1).patterns).toEqual(["**/*.gml", "**/*.yy", "**/*.yyp"]);
});
