import { resolve } from "node:path";
import * as z from "zod";
import { unknownSigners } from "../trust/trust-operations.ts";
import { type Call, defineOperation } from "../workspace/operation.ts";
import { openFolder, refuseFileError } from "./folder.ts";
import { arrivals, receive } from "./receive.ts";
import type { Tally } from "./transfer.ts";

/** Reads the folders of another program. Its result may hold further fields. */
export interface Importer {
  recognises(folder: string): Promise<boolean>;
  run(call: Call, folder: string): Promise<Tally>;
}

/** The importers live above this folder, so they are passed in. */
export function importOperation(importers: readonly Importer[]) {
  return defineOperation({
    name: "import",
    summary: "Verify a bundle or a Pointbreak store, and take in what is new",
    access: "write",
    local: true,
    input: z.object({ folder: z.string().min(1) }),
    output: arrivals.loose(),
    async run(call, { folder }) {
      const imported = await importFolder(call, resolve(call.cwd, folder)).catch(refuseFileError);
      return { ...imported, unknownSigners: await unknownSigners(call.workspace) };
    },
  });

  async function importFolder(call: Call, folder: string) {
    for (const importer of importers) {
      if (await importer.recognises(folder)) return importer.run(call, folder);
    }
    return receive(call, await openFolder(call, folder, "read"));
  }
}
