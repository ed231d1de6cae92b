import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { button, field, file, startComment } from "./browser/scene.js";
import { describeInBrowser, openPage } from "./support/browser.js";
import { AGENT, run, serve } from "./support/cli.js";
import { repository, scratchFolder } from "./support/folders.js";
import { checkout, exec, nodes, snapshotOfCheckout } from "./support/install.js";

// From git, npm installs every development dependency and builds.
const INSTALL_MS = 600_000;

const [globalPrefix, project] = [scratchFolder(), scratchFolder()];
const fromGit = join(project, "node_modules/countersign");
let fromTarball;
let packed;

beforeAll(async () => {
  const pack = ["pack", "--json", "--ignore-scripts", "--pack-destination", globalPrefix];
  [packed] = JSON.parse((await exec(checkout, "npm", ...pack)).stdout);
  const globally = (...args) =>
    exec(globalPrefix, "npm", "--global", "--prefix", globalPrefix, ...args);
  await globally("install", `./${packed.filename}`);
  fromTarball = join((await globally("root")).stdout.trim(), "countersign");

  writeFileSync(join(project, "package.json"), '{"type":"module"}');
  await exec(project, "npm", "install", `git+${pathToFileURL(snapshotOfCheckout())}`);
}, INSTALL_MS);

test("the tarball holds the build and its licences, and little else", () => {
  const paths = packed.files.map(({ path }) => path);
  const built = /^dist\/[^.].*\.([cm]?js|d\.m?ts|css|html|svg|md)$/;
  expect(paths.filter((path) => !built.test(path))).toEqual([
    "LICENSE",
    "README.md",
    "package.json",
  ]);
  expect(packed.size).toBeLessThan(5_000_000);

  const read = (path) => readFileSync(join(fromTarball, "dist", path), "utf8");
  expect(read("LICENSES.md")).toMatch(/^## commander .*\n[^#]*Copyright/m);
  expect(read("web/LICENSES.md")).toMatch(/^## react .*\n[^#]*Copyright/m);
  const licences = (read("LICENSES.md") + read("web/LICENSES.md")).matchAll(
    /^## \S+ \d.* \((.*)\)$/gm,
  );
  const permissive = /^(MIT|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0)$/i;
  expect([...licences].filter(([, licence]) => !permissive.test(licence))).toEqual([]);
});

test("an install brings few packages, and a command that npm can start", async () => {
  const { packages } = JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8"));
  expect(Object.keys(packages).length).toBeLessThan(10);
  expect(readdirSync(fromGit).sort()).toEqual(["LICENSE", "README.md", "dist", "package.json"]);
  const { stdout } = await exec(project, "npx", "--no", "--", "countersign", "--version");
  expect(stdout).toContain(manifest.version);
});

test("the library and its types need nothing that the install lacks", async () => {
  const others = Object.keys(manifest.exports).filter((entry) => /^\.\/\w+$/.test(entry));
  const program = `
    ${others.map((entry) => `import "countersign${entry.slice(1)}";`).join("\n")}
    import { openCountersign } from "countersign";
    const countersign = await openCountersign();
    console.log((await countersign.run("inbox")).items.length);
    await countersign.close();`;
  writeFileSync(join(project, "main.js"), program);

  for (const node of nodes) {
    expect(await exec(project, node, "main.js")).toEqual({ stdout: "0\n", stderr: "" });
  }
  const tsc = [process.execPath, join(checkout, "node_modules/typescript/bin/tsc")];
  const flags = ["--strict", "--checkJs", "--noEmit", "--module", "nodenext", "main.js"];
  expect((await exec(project, ...tsc, ...flags)).stdout).toBe("");
});

describeInBrowser("a review, from propose to wait, with no warning", () => {
  test.for(nodes)("from the tarball, on %s", (node) => review(fromTarball, node));
  test("from git", () => review(fromGit, process.execPath));
});

async function review(installed, node) {
  const program = { node, cli: join(installed, manifest.bin.countersign), env: { NODE_PATH: "" } };
  const repo = repository({ "retry.js": "retry(Infinity);\n" });
  repo.write({ "retry.js": "retry(30);\n" });
  async function agent(...args) {
    const { stdout, stderr, exitCode } = await run(repo.root, ["--json", ...args], {
      ...program,
      actor: AGENT,
    });
    expect(stderr).not.toMatch(/warning/i);
    return { ...JSON.parse(stdout), exitCode };
  }

  const { proposalId } = await agent("propose", "-m", "Cap the retries");
  const waiting = agent("wait", proposalId, "--timeout", "80");
  const server = await serve(repo.root, program);
  const page = await openPage(server.url);
  await page.getByRole("link", { name: "Cap the retries" }).click();
  const changed = file(page, "retry.js");
  await startComment(changed, "retry(30)");
  await field(page, "Comment on line 1").fill("Why thirty?");
  await button(changed, "Comment").click();
  await changed.locator("article", { hasText: "Why thirty?" }).waitFor();
  await button(page, "Accept").click();
  await button(page, "Accept revision 1").click();

  expect(await waiting).toMatchObject({
    exitCode: 0,
    status: "accepted",
    comments: [{ body: "Why thirty?", path: "retry.js", lines: { start: 1, end: 1 } }],
  });
  await page.close();
  await server.stop("SIGTERM");
  expect(await server.stderr).toBe("");
}
