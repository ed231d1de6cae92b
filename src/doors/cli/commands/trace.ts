import { renderTrace } from "../../../interop/traces/print.ts";
import { runTrace, trace } from "../../../interop/traces/trace.ts";
import { customCommand, group } from "../../../store/workspace/command.ts";
import { catalogue } from "../../operations/catalogue.ts";

const { manifest, root } = trace.input.shape;

export default [
  group("trace", "Replay State System traces"),
  customCommand("trace run <manifest>", trace.summary, {
    example: "traces/deal-won/trace.json",
    notes: "The store is thrown away, unless --store names an empty one to keep.",
    fields: { manifest, root },
    run: ({ cwd, flags }, given) =>
      runTrace(cwd, { ...given, store: flags.store }, async () => catalogue),
    print: (outcome, _, { flags }) => renderTrace(outcome, flags.store),
  }),
];
