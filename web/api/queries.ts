import {
  keepPreviousData,
  QueryClient,
  skipToken,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import { type Input, type OperationName, Refusal, read, readText } from "./client.ts";
import { readKey, textKey } from "./keys.ts";

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The server says when to read again, and it is reachable with no network at all.
      staleTime: Infinity,
      networkMode: "always",
      retry: (failures, error) => failures < 2 && !(error instanceof Refusal),
    },
  },
});

let running = Promise.resolve();
let queued: Promise<void> | undefined;

/** Reads again whatever an event could have changed. Calls made meanwhile share one further round. */
export function refresh(): Promise<void> {
  queued ??= running.then(() => {
    queued = undefined;
    running = readAgain();
    return running;
  });
  return queued;
}

async function readAgain(): Promise<void> {
  const live = { queryKey: ["live"] };
  // Cancelling the read of a further page would drop the click on "Show more".
  const reads = queryClient.getQueryCache().findAll({ ...live, fetchStatus: "fetching" });
  await Promise.allSettled(
    reads.flatMap(({ state, promise }) => (state.fetchMeta && promise) || []),
  );
  // A first read that is still under way may predate the event, so it starts over too.
  await queryClient.cancelQueries(live);
  await queryClient.invalidateQueries(live);
}

/** Calls `listener` when something that has been read reads differently. It returns how to stop. */
export function onChange(listener: () => void): () => void {
  const cache = queryClient.getQueryCache();
  // Every page reads the inbox, which changes with every proposal.
  const reads = cache.findAll({ type: "active" }).filter(({ queryKey }) => queryKey[1] !== "inbox");
  const before = reads.map(({ state }) => state.data);
  return cache.subscribe(() => {
    if (reads.some(({ state }, at) => before[at] && state.data !== before[at])) listener();
  });
}

/** What no event announces, or what a hidden tab must hear of, is read again this often. */
const POLL_MS = 5000;
const polling = { refetchInterval: POLL_MS, refetchIntervalInBackground: true };

/** An operation's result, kept up to date unless it is `immutable`. With no input, it waits. */
export function useRead<Name extends OperationName>(
  operation: Name,
  input: Input<Name> | undefined,
  { immutable = false, polled = false, keepsLast = false } = {},
) {
  return useQuery({
    queryKey: readKey(operation, input, immutable),
    queryFn: input ? ({ signal }) => read(operation, input, signal) : skipToken,
    placeholderData: keepsLast ? keepPreviousData : undefined,
    ...(polled && polling),
  });
}

/** Back from a long review finds every page of the list that it came from. */
const PAGES_KEPT_MS = 4 * 60 * 60 * 1000;

/** A list read page by page. Each page's `next` goes into the field `cursor`, to ask for the one after. */
export function usePages<Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
  cursor: keyof Input<Name>,
  { polled = false, keepsLast = false } = {},
) {
  return useInfiniteQuery({
    queryKey: ["live", operation, input, "pages"],
    queryFn: ({ pageParam, signal }) =>
      read(operation, Object.assign({}, input, pageParam), signal),
    initialPageParam: {},
    getNextPageParam: (page) =>
      "next" in page && page.next !== null ? { [cursor]: page.next } : undefined,
    placeholderData: keepsLast ? keepPreviousData : undefined,
    refetchInterval: polled && POLL_MS,
    gcTime: PAGES_KEPT_MS,
  });
}

export function useText(ref: string | undefined) {
  return useQuery({
    queryKey: textKey(ref),
    queryFn: ref ? ({ signal }) => readText(ref, signal) : skipToken,
  });
}
