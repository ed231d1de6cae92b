import { hash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("../..", import.meta.url));
// Under node_modules, so that a bundle finds the native SQLite driver.
const cache = join(root, "node_modules/.cache/countersign");
// Bundled CommonJS still calls `require` for Node's own modules.
const REQUIRE =
  'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);';

/** These start a file that lies beside their source. */
const workersFromSource = {
  name: "workers-from-source",
  setup: ({ onLoad }) =>
    onLoad(
      { filter: /(runners.program|jazz.thread|sqlite.inspect|ledger.verifiers)\.ts$/ },
      ({ path }) => ({
        loader: "ts",
        contents: readFileSync(path, "utf8").replace(
          "import.meta.url",
          JSON.stringify(pathToFileURL(path)),
        ),
      }),
    ),
};

/**
 * The URL of one module with the exports of all `paths` (from the repository's root), which plain
 * Node can import: it does not read TypeScript before version 22.
 */
export async function bundleSource(...paths) {
  const contents = paths.map((path) => `export * from ${JSON.stringify(`./${path}`)};`).join("\n");
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    platform: "node",
    format: "esm",
    external: ["@photostructure/sqlite", "pg"],
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    banner: { js: REQUIRE },
    plugins: [workersFromSource],
    write: false,
  });
  const file = join(cache, `${hash("sha256", contents).slice(0, 16)}.mjs`);
  mkdirSync(cache, { recursive: true });
  // Renamed into place, since another process may be importing the same bundle.
  writeFileSync(`${file}.${process.pid}`, outputFiles[0].contents);
  renameSync(`${file}.${process.pid}`, file);
  return pathToFileURL(file).href;
}

export async function importSource(...paths) {
  return import(await bundleSource(...paths));
}
