import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "rolldown";
import { archiveOf } from "./archive.js";
import { licencesOf } from "./licences.js";

/** Bundles all that is pure JavaScript, so that an install brings few packages. */
export async function buildProgram(root) {
  const dir = join(root, "dist");
  mkdirSync(dir, { recursive: true });
  for (const file of readdirSync(dir)) if (/\.([cm]?js|cache)$/.test(file)) rmSync(join(dir, file));
  const shared = {
    cwd: root,
    platform: "node",
    external: ["@photostructure/sqlite", "pg-native"],
    resolve: {
      mainFields: ["module", "main"],
      // Its default entry loads its own files in a way that no bundler can follow.
      alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    },
    transform: { target: "node20.19" },
    plugins: [noPostQuantum],
    checks: { pluginTimings: false, ineffectiveDynamicImport: false },
  };
  const bundles = [bundleCommand, bundleLauncher, bundleLibrary, bundleWorkers];
  const results = await Promise.all(bundles.map((bundle) => bundle(shared, dir)));
  writeLicences(results.flat(), dir);
  declareTypes(root, join(dir, "types"));
  warmUp(join(dir, "cli.cjs"));
}

/** An archive of chunks, each a function for `launch.js` to call. Every `import()` starts a chunk. */
async function bundleCommand(shared, dir) {
  const result = await build({
    ...shared,
    input: "src/doors/cli/main.ts",
    external: ["pg-native"],
    plugins: [...shared.plugins, driverInPlace, lazyStringWidth, englishOnly, noHttp2],
    write: false,
    output: {
      format: "cjs",
      strict: true,
      dynamicImportInCjs: false,
      externalLiveBindings: false,
      generatedCode: { symbols: false },
      // Some packages tell their classes apart by name.
      minify: { mangle: { keepNames: true }, compress: { keepNames: KEEP_NAMES } },
    },
  });
  const chunks = result.output.map(({ fileName, code }) => [
    `./${fileName}`,
    Buffer.from(`(function (exports, require, __filename) {${code}\n});\n`),
  ]);
  writeFileSync(join(dir, "program.cjs"), archiveOf(new Map(chunks)));
  return result;
}

const KEEP_NAMES = { function: true, class: true };

async function bundleLauncher(shared, dir) {
  const file = join(dir, "cli.cjs");
  const result = await build({
    ...shared,
    input: "scripts/launch.js",
    output: { file, format: "cjs" },
  });
  chmodSync(file, 0o755);
  return result;
}

function bundleLibrary(shared, dir) {
  return build({
    ...shared,
    input: ["index", "engine", "source"].map((name) => `src/doors/library/${name}.ts`),
    output: { dir, minify: { mangle: false, compress: { keepNames: KEEP_NAMES } } },
  });
}

/**
 * What runs in a process or thread of its own, and is looked for beside the code that starts it.
 * Its source is JavaScript, since tests start that too and Node 20 reads no TypeScript.
 */
function bundleWorkers(shared, dir) {
  const workers = [
    "src/runners/supervisor.mjs",
    "src/store/engines/jazz/jazz-relay.mjs",
    "src/store/engines/sqlite/integrity-check.mjs",
    "src/store/ledger/verifier.mjs",
  ];
  const output = { dir, entryFileNames: "[name].mjs" };
  return build(workers.map((input) => ({ ...shared, input, output })));
}

/** A plugin that bundles `code` in place of the files that match. */
function replacing(name, id, code) {
  return { name, load: { filter: { id }, handler: () => code } };
}

/** The WebAuthn library probes for post-quantum keys as it loads, which makes Node 24 warn. */
const noPostQuantum = replacing(
  "no-post-quantum",
  /runtimeSupportsWebCryptoKeyAlg\.js$/,
  "export const runtimeSupportsWebCryptoKeyAlg = () => false;",
);

/** zod's index of translations would otherwise be bundled whole; it imports English by itself. */
const englishOnly = replacing(
  "english-only",
  /zod[\\/]v4[\\/]locales[\\/]index\.js$/,
  "export {};",
);

/** Hono's adapter loads all of HTTP/2 only to tell its requests apart, and no server here has any. */
const noHttp2 = {
  ...replacing(
    "no-http2",
    /^\0http2$/,
    "export class Http2ServerRequest {}; export const constants = {};",
  ),
  resolveId: {
    filter: { id: /^node:http2$/ },
    handler: (_, importer) => (/@hono.node-server/.test(importer) ? "\0http2" : null),
  },
};

/**
 * The SQLite driver's JavaScript is bundled, and finds the binary in the installed package. So
 * package.json names its exact version.
 */
const driverInPlace = {
  name: "driver-in-place",
  transform: {
    filter: { id: /@photostructure.sqlite.dist.index\.[cm]js$/ },
    // `require.resolve` loads Node's resolver of ES modules, which takes 2 ms; Yarn's PnP needs it.
    handler: (code) =>
      code.replace(
        "function _dirname() {",
        `$&
        const [name, path] = ["@photostructure/sqlite", require("node:path")];
        const folders = require.resolve.paths(name).map((each) => path.join(each, name, "dist"));
        return folders.find(require("node:fs").existsSync) ?? path.dirname(require.resolve(name));`,
      ),
  },
};

/** It builds an `Intl.Segmenter` as it loads, so it is loaded by its first call. */
const lazyStringWidth = {
  ...replacing(
    "lazy-string-width",
    /^\0string-width$/,
    'export default (text) => require("string-width").default(text);',
  ),
  resolveId: {
    filter: { id: /^string-width$/ },
    handler: (_id, _importer, { kind }) => (kind === "require-call" ? null : "\0string-width"),
  },
};

function writeLicences(results, dir) {
  const chunks = results.flatMap(({ output }) => output);
  const bundled = chunks.flatMap(({ moduleIds = [] }) => moduleIds);
  writeFileSync(join(dir, "LICENSES.md"), licencesOf(bundled));
}

/** The first run fills the code cache, and `rebuild` loads every feature. */
function warmUp(cli) {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-build-"));
  try {
    const env = { ...process.env, COUNTERSIGN_HOME: cwd, COUNTERSIGN_ACTOR: "agent:build" };
    execFileSync(process.execPath, [cli, "rebuild", "--store", cwd], { cwd, env });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** The library's declarations. Checking the source is the job of `npm run typecheck`. */
function declareTypes(root, folder) {
  rmSync(folder, { recursive: true, force: true });
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  const project = join(root, "src/doors/library");
  execFileSync(process.execPath, [tsc, "-p", project, "--outDir", folder], {
    stdio: ["ignore", 2, 2],
  });
}

export async function buildPages(root) {
  const vite = await import("vite");
  const result = await vite.build({
    root: join(root, "web"),
    configFile: join(root, "web/vite.config.js"),
    logLevel: "warn",
  });
  writeLicences([result], join(root, "dist/web"));
}
