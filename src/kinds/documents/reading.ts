import { invoke } from "../../store/workspace/operation.ts";
import type { Caller, Reading, Target } from "../../store/workspace/workspace.ts";
import { showDocument } from "./read.ts";

export async function read(caller: Caller, target: Target): Promise<Reading | undefined> {
  if ("name" in target) return undefined;
  const document = "version" in target ? target.version : target.subject;
  const { documentId, versionId, title, heads, proposals, body } = await invoke(
    showDocument,
    caller,
    { document },
  );
  return {
    about: { documentId, versionId, title, heads: heads.length > 1 && heads, proposals },
    content: body,
  };
}
