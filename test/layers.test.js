import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import config from "../oxlint.config.js";
import { scratchFolder } from "./support/folders.js";

function complaints(files) {
  const cwd = scratchFolder();
  copyFileSync("oxlint.config.js", join(cwd, "oxlint.config.mjs"));
  for (const [file, source] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), source);
  }
  const args = [resolve("node_modules/oxlint/bin/oxlint"), "-c", "oxlint.config.mjs", "-f", "json"];
  const { stdout } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  return JSON.parse(stdout).diagnostics.map(({ code }) => code);
}

const refused = ["eslint(no-restricted-imports)"];

test.each([
  ["src/review/a.ts", "../store/ledger/event.ts", []],
  ["src/store/ledger/a.ts", "../../review/decide.ts", refused],
  ["src/store/log/conformance/a.ts", "../../engines/sqlite/log.ts", refused],
  ["src/kinds/code/a.ts", "../facts/remember.ts", refused],
  ["web/a.ts", "../src/review/decide.ts", refused],
  ["web/ui/a.ts", "../../src/base/git.ts", refused],
  ["web/ui/a.ts", "../../src/base/hidden.ts", []],
])("%s importing %s gives %j", (file, imported, expected) => {
  expect(complaints({ [file]: `export { a } from "${imported}";\n` })).toEqual(expected);
});

test("every folder of src has a place in the layers", () => {
  const ruled = config.overrides.flatMap(({ files }) => files);
  expect(readdirSync("src").filter((folder) => !ruled.includes(`src/${folder}/**/*.ts`))).toEqual(
    [],
  );
});

test("files that import each other's types are refused", () => {
  const files = {
    "src/teams/a.ts": 'import type { B } from "./b.ts";\nexport type A = { b: B };\n',
    "src/teams/b.ts": 'import type { A } from "./a.ts";\nexport type B = { a: A };\n',
  };
  expect(complaints(files)).toEqual(["import(no-cycle)", "import(no-cycle)"]);
});
