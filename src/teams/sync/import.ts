import { resolve } from "node:path";
import * as z from "zod";
import { findStore } from "../../interop/pointbreak/folder.ts";
import { imported, readStore } from "../../interop/pointbreak/import.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { unknownSigners } from "../../trust/trust-operations.ts";
import { openFolder, refuseFileError } from "./folder.ts";
import { arrivals, originOf, receive } from "./receive.ts";

export const importFolder = defineOperation({
  name: "import",
  summary: "Verify a bundle or a Pointbreak store, and take in what is new",
  access: "write",
  local: true,
  input: z.object({ folder: z.string().min(1) }),
  output: arrivals.extend(imported.partial().shape),
  async run(call, { folder }) {
    const result = await receiveFolder(call, resolve(call.cwd, folder)).catch(refuseFileError);
    return { ...result, unknownSigners: await unknownSigners(call.workspace) };
  },
});

async function receiveFolder(call: Call, folder: string) {
  const store = findStore(folder);
  if (!store) return receive(call, await openFolder(call, folder, "read"));
  const { events, contents, summary } = await readStore(call, store);
  return { ...(await receive(call, originOf(store, events, contents))), ...summary };
}
