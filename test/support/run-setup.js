import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** One folder for the whole run. It also goes when a file was skipped, or the run is interrupted. */
export function setup({ provide }) {
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), "countersign-test-")));
  process.once("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  provide("scratch", scratch);
  provide("extraCertificates", process.env.NODE_EXTRA_CA_CERTS);
}
