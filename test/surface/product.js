import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

export const root = join(import.meta.dirname, "../..");

/** The product's declarations, and `callerOf`, which says from which line of `src` a call came. */
export async function loadProduct() {
  // Under node_modules, so that the bundle finds the packages that it leaves out.
  const folder = join(root, "node_modules/.cache/countersign");
  const outfile = join(folder, `surface-${process.pid}.mjs`);
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("./declarations.js", import.meta.url))],
    outfile,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    sourcemap: "external",
    sourcesContent: false,
    write: false,
  });
  const textOf = (path) => outputFiles.find((file) => file.path === path).text;
  const map = new SourceMap(JSON.parse(textOf(`${outfile}.map`)));

  function callerOf({ stack }) {
    const [, line, column] = /surface-\d+\.mjs:(\d+):(\d+)/.exec(stack);
    const { originalSource, originalLine } = map.findEntry(line - 1, column - 1);
    return { file: resolve(folder, originalSource), line: originalLine };
  }

  mkdirSync(folder, { recursive: true });
  writeFileSync(outfile, textOf(outfile));
  try {
    return { ...(await import(pathToFileURL(outfile).href)), callerOf };
  } finally {
    rmSync(outfile);
  }
}
