import { runTrace, trace } from "../../../interop/traces/trace.ts";
import { catalogue } from "../../operations/registry.ts";
import { command, type Declare } from "../command.ts";
import { renderTrace } from "../render/trace.ts";

export default ((program, session) => {
  const parent = command(program, "trace", "Replay State System traces", "trace run trace.json");
  command(parent, "run <manifest>", trace.summary, "trace run traces/deal-won/trace.json")
    .option("--root <dir>", "the folder that the manifest's paths start from")
    .addHelpText("after", "\nThe store is thrown away, unless --store names an empty one to keep.")
    .action(async (manifest, { root }) => {
      const { store } = session.flags;
      const outcome = await runTrace(session.cwd, { manifest, root, store }, async () => catalogue);
      session.print(outcome, (shown) => renderTrace(shown, store));
    });
}) satisfies Declare;
