import { clients } from "../../../agents/clients/index.ts";
import { isInstalledForUser } from "../../../agents/setup/find-clients.ts";
import { inspectClient } from "../../../agents/setup/inspect.ts";
import { clientsSetUp } from "../../../agents/setup/plan.ts";
import type { Check } from "./check.ts";

export const checkClients: Check = async ({ place: { root } }, note) => {
  const seen: string[] = [];
  for (const name of await clientsSetUp(root)) {
    const { title, trustStep = "" } = clients[name];
    const { hooks, outdated, missingProgram, untrusted } = await inspectClient(root, name);
    const setup = `\`countersign setup ${name}${hooks ? "" : " --no-hooks"}\``;
    if (outdated.length > 0) {
      const message = `${title}'s setup is incomplete or from an earlier version: ${outdated.join(", ")}.`;
      note.warning("CLIENT_OUTDATED", message, `Run ${setup}.`);
    }
    if (missingProgram) {
      const message = `${title} is set up to start ${missingProgram}, which is not found.`;
      const fix = `Install Countersign on your PATH, or run ${setup}.`;
      note.warning("CLIENT_PROGRAM_MISSING", message, fix);
    }
    // A teammate's client, which this person has never started, is nothing to mend.
    if (untrusted && isInstalledForUser(name)) {
      const message = `${title} does not trust ${untrusted}, so work may not reach your inbox.`;
      note.warning("CLIENT_UNTRUSTED", message, trustStep);
    }
    seen.push(hooks ? title : `${title} (no hooks)`);
  }
  return seen.join(", ") || "none is set up";
};
