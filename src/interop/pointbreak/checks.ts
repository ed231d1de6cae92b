import { checkRecorded } from "../../review/events.ts";
import { addRemark } from "./comments.ts";
import { ofType, type SourceEvent } from "./format.ts";
import { byId } from "./links.ts";
import type { Revisions } from "./revisions.ts";
import type { Translation } from "./translation.ts";

/** One that was skipped neither passed nor failed, so it is a comment. */
export async function addChecks(out: Translation, events: SourceEvent[], revisions: Revisions) {
  for (const check of byId(ofType(events, "t:12"), (each) => each.validationCheckId).values()) {
    const { event, target, checkName, status, command } = check;
    const { revision } = revisions.get(target.revisionId) ?? {};
    if (!revision) continue;
    if (status === "skipped") {
      await addRemark(out, event, revision.subject, revision.id, `Skipped the check ${checkName}`);
      continue;
    }
    const exitCode = status === "passed" ? 0 : check.exitCode || 1;
    const stated = `Pointbreak recorded it as ${status}, with exit code ${check.exitCode ?? "unknown"}.`;
    const output = out.words(event);
    await out.add(event, checkRecorded, revision.subject, (seal) => ({
      revision: revision.id,
      name: seal(checkName),
      command: command ? seal(command) : undefined,
      output: output ? seal(output) : undefined,
      note: exitCode === check.exitCode && status !== "errored" ? undefined : seal(stated),
      exitCode,
      observed: false,
    }));
  }
}
