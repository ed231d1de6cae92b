import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

export const root = join(import.meta.dirname, "../..");

/** The product's declarations. */
export async function loadProduct() {
  // Under node_modules, so that the bundle finds the packages that it leaves out.
  const outfile = join(root, `node_modules/.cache/countersign/surface-${process.pid}.mjs`);
  await build({
    entryPoints: [fileURLToPath(new URL("./declarations.js", import.meta.url))],
    outfile,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  try {
    return await import(pathToFileURL(outfile).href);
  } finally {
    rmSync(outfile);
  }
}
