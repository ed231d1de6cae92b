import type { Workspace } from "../../../store/workspace/workspace.ts";
import { readLocations, tokenFor } from "./locations.ts";
import { faultOf, packsOf } from "./packs.ts";
import { describeGap, type Reason } from "./reply.ts";

/** The packs under which this instance asks, each with the gaps that are known without asking. */
export async function packsWithGaps(workspace: Workspace, own: string) {
  const locations = await readLocations(workspace.place);
  const faultOfLocation = (instance: string): Reason | undefined => {
    const location = locations.get(instance);
    if (!location) return "not_located";
    return "server" in location && !tokenFor(instance, location) ? "no_token" : undefined;
  };
  return (await packsOf(workspace, own)).map((recorded) => {
    const pack = recorded.value;
    const gaps = pack.remote_instance_refs.flatMap((instance_ref) => {
      const reason = faultOf(recorded) ?? faultOfLocation(instance_ref);
      return reason ? [describeGap({ instance_ref, reason })] : [];
    });
    const gapRefs = [...pack.freshness_policy.gap_refs, ...gaps.map(({ ref }) => ref)];
    return { pack, gaps, gapRefs };
  });
}
