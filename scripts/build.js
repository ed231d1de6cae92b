import { execFileSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as esbuild from "esbuild";
import { licencesOf } from "./licences.js";

/** Bundles all that is pure JavaScript, so that an install brings few packages. */
export async function buildProgram(root) {
  const outdir = join(root, "dist");
  mkdirSync(outdir, { recursive: true });
  for (const file of readdirSync(outdir))
    if (/\.(c?js|cache)$/.test(file)) rmSync(join(outdir, file));
  const shared = {
    absWorkingDir: root,
    bundle: true,
    platform: "node",
    target: "node20.19",
    external: ["@photostructure/sqlite", "pg-native"],
    // Its default entry loads its own files in a way that no bundler can follow.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    plugins: [noPostQuantum],
    minifySyntax: true,
    minifyWhitespace: true,
    metafile: true,
    logLevel: "warning",
  };
  const results = await Promise.all([bundleCommand(shared, outdir), bundleLibrary(shared, outdir)]);
  await bundleWorkers(root, outdir);
  const bundled = results
    .flat()
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs).map((file) => join(root, file)));
  writeFileSync(join(outdir, "LICENSES.md"), licencesOf(bundled));
  declareTypes(root, join(outdir, "types"));
  warmUp(join(outdir, "cli.cjs"));
}

/** One function for `launch.cjs` to call. A module in it runs only once something imports it. */
async function bundleCommand(shared, outdir) {
  const heavy = new Set();
  const program = await esbuild.build({
    ...shared,
    plugins: [setApart(heavy), lazyStringWidth, englishOnly],
    minifyIdentifiers: true,
    entryPoints: ["src/doors/cli/main.ts"],
    outfile: join(outdir, "program.cjs"),
    format: "cjs",
    mainFields: ["module", "main"],
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "programUrl" },
    banner: {
      js: '(function (require, __filename) { "use strict"; const programUrl = require("node:url").pathToFileURL(__filename).href;',
    },
    footer: { js: "})" },
  });
  escapeToAscii(join(outdir, "program.cjs"));
  const apart = [...new Set([...heavy].map(fileFor))].map((file) => {
    const loaders = [...heavy]
      .filter((name) => fileFor(name) === file)
      .map((name) => `exports["${name}"] = () => require("${name}");`);
    const stdin = { contents: loaders.join("\n"), resolveDir: shared.absWorkingDir };
    return esbuild.build({ ...shared, stdin, outfile: join(outdir, file), format: "cjs" });
  });
  copyFileSync(new URL("launch.cjs", import.meta.url), join(outdir, "cli.cjs"));
  chmodSync(join(outdir, "cli.cjs"), 0o755);
  return [program, ...(await Promise.all(apart))];
}

/** Checking a passkey, and redacting an agent's output, need no other large package. */
function fileFor(name) {
  if (name.startsWith("@secretlint/")) return "secretlint.cjs";
  return name.startsWith("@simplewebauthn/") ? "webauthn.cjs" : "heavy.cjs";
}

/** esbuild leaves regular expressions unescaped, and one such character doubles the text in memory. */
function escapeToAscii(file) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(file, readFileSync(file, "utf8").replace(/[\u0080-\uffff]/g, escaped));
}

/** Large packages that few commands use go in a file of their own, which the others never read. */
function setApart(names) {
  const filter =
    /^(ai$|pg$|undici$|yaml$|mdast-util-from-markdown$|@ai-sdk\/|@modelcontextprotocol\/|@secretlint\/|@simplewebauthn\/)/;
  const setup = (build) => {
    build.onResolve({ filter }, ({ path }) => ({ path, namespace: "heavy" }));
    build.onResolve({ filter: /^\.\/(heavy|secretlint|webauthn)\.cjs$/ }, ({ path }) => ({
      path,
      external: true,
    }));
    build.onLoad({ filter: /./, namespace: "heavy" }, ({ path }) => {
      names.add(path);
      return { contents: `module.exports = require("./${fileFor(path)}")["${path}"]();` };
    });
  };
  return { name: "heavy", setup };
}

/** It builds an `Intl.Segmenter` as it loads, so it is loaded by its first call. */
const lazyStringWidth = {
  name: "lazy-string-width",
  setup(build) {
    build.onResolve({ filter: /^string-width$/, namespace: "file" }, ({ path }) => ({
      path,
      namespace: "lazy",
    }));
    build.onLoad({ filter: /./, namespace: "lazy" }, () => ({
      contents: 'export default (text) => require("string-width").default(text);',
      resolveDir: build.initialOptions.absWorkingDir,
    }));
  },
};

/** The WebAuthn library probes for post-quantum keys as it loads, which makes Node 24 warn. */
const noPostQuantum = {
  name: "no-post-quantum",
  setup(build) {
    build.onLoad({ filter: /runtimeSupportsWebCryptoKeyAlg\.js$/ }, () => ({
      contents: "export const runtimeSupportsWebCryptoKeyAlg = () => false;",
    }));
  },
};

/** zod's index of translations would otherwise be bundled whole; it imports English by itself. */
const englishOnly = {
  name: "english-only",
  setup(build) {
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export {};",
    }));
  },
};

function bundleLibrary(shared, outdir) {
  return esbuild.build({
    ...shared,
    entryPoints: {
      index: "src/doors/library/index.ts",
      engine: "src/doors/library/engine.ts",
      source: "src/doors/library/source.ts",
    },
    outdir,
    format: "esm",
    splitting: true,
    // Bundled CommonJS still calls `require` for Node's own modules.
    banner: {
      js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);',
    },
  });
}

/**
 * What runs in a process or thread of its own, and is looked for beside the code that starts it.
 * Its source is JavaScript, since tests start that too and Node 20 reads no TypeScript.
 */
function bundleWorkers(root, outdir) {
  return esbuild.build({
    absWorkingDir: root,
    entryPoints: ["src/runners/supervisor.mjs", "src/store/engines/jazz/jazz-relay.mjs"],
    entryNames: "[name]",
    outExtension: { ".js": ".mjs" },
    outdir,
    bundle: true,
    platform: "node",
    format: "esm",
  });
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
  const { output } = await vite.build({
    root: join(root, "web"),
    configFile: join(root, "web/vite.config.js"),
    logLevel: "warn",
  });
  const bundled = output.flatMap(({ moduleIds = [] }) => moduleIds);
  writeFileSync(join(root, "dist/web/LICENSES.md"), licencesOf(bundled));
}
