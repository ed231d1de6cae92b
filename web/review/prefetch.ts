import { read } from "../api/client.ts";
import { queryClient, readQuery } from "../api/queries.ts";
import { kindNamed } from "../app/feature.ts";
import { revisionHref } from "./model.ts";

/** `countersign review` opens the workbench here, so its reads do not wait for one render each. */
export async function prefetchReview({ pathname, searchParams }: URL): Promise<void> {
  const id = /^\/proposals\/(\w+)$/.exec(pathname)?.[1];
  if (!id || searchParams.has("comment")) return;
  const proposal = await read("proposal", {
    id,
    revision: searchParams.get("revision") ?? undefined,
  });
  const { kind, placedIn: revision, lastReviewed } = proposal;
  queryClient.setQueryData(readQuery("proposal", { id, revision }).queryKey, proposal);
  history.replaceState(history.state, "", revisionHref(id, revision));
  const since = lastReviewed && lastReviewed !== revision ? lastReviewed : undefined;
  kindNamed(kind)
    ?.prefetch?.(revision, since)
    .catch(() => "The page reports it.");
}
