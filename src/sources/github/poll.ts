import * as z from "zod";
import type { SourceEvent } from "../../evidence/ingest/schema.ts";
import type { Connection, Page } from "../module.ts";
import { latestOf, OVERLAP_MS, parseReply, serviceTime } from "../service.ts";
import { GITHUB, get, listAll, repositoryUrl } from "./api.ts";
import { comment, commentEvent, issue, issueEvent, review, reviewEvents } from "./events.ts";

const LISTS = ["/issues", "/issues/comments", "/pulls/comments"];
const dated = z.array(z.object({ updated_at: serviceTime }));

/** How far one list has been read, and its `etag` from there on. */
interface Mark {
  latest?: string;
  etag?: string;
  /** Pull requests that may be listed again, each with the time as of which its reviews are stored. */
  reviewed?: Record<number, string>;
}

export async function* poll(connection: Connection, cursor?: string): AsyncGenerator<Page> {
  const marks: Record<string, Mark> = JSON.parse(cursor ?? "{}");
  for (const list of LISTS) {
    const mark = (marks[list] ??= {});
    for await (const events of changesIn(connection, list, mark)) {
      const watermark = latestOf(...Object.values(marks).map(({ latest }) => latest));
      yield { events, cursor: JSON.stringify(marks), watermark };
    }
  }
}

/** Moves `mark` along with what it yields. */
async function* changesIn(connection: Connection, list: string, mark: Mark) {
  const { place } = connection;
  for await (const { items, reached } of changedPages(connection, list, { ...mark })) {
    if (list === "/issues")
      yield* withReviews(connection, parseReply(GITHUB, z.array(issue), items), mark);
    else yield parseReply(GITHUB, z.array(comment), items).map((item) => commentEvent(place, item));
    const listedAgain = ([, at]: [string, string]) =>
      Date.parse(at) >= Date.parse(reached.latest ?? at) - OVERLAP_MS;
    const reviewed = Object.fromEntries(Object.entries(mark.reviewed ?? {}).filter(listedAgain));
    Object.assign(mark, reached, { reviewed });
    yield [];
  }
}

async function* changedPages(connection: Connection, list: string, before: Mark) {
  const from = (time: string | undefined, overlapMs: number) => {
    const query = new URLSearchParams({ sort: "updated", direction: "asc", per_page: "100" });
    if (list === "/issues") query.set("state", "all");
    const since = time && new Date(Date.parse(time) - overlapMs).toISOString();
    if (since) query.set("since", since.replace(/\.\d+/, ""));
    return repositoryUrl(connection, `${list}?${query.toString()}`);
  };
  const first = from(before.latest, OVERLAP_MS);
  let { latest } = before;
  for (let url: string | undefined = first; url; ) {
    const answer = await get(connection, url, url === first ? before.etag : undefined);
    if (answer.status === 304) return;
    const last = parseReply(GITHUB, dated, answer.data).at(-1)?.updated_at;
    const hasAdvanced = latestOf(latest, last) !== latest;
    if (hasAdvanced) latest = last;
    // An etag covers one page of one URL, so it serves only if the next pull would ask just that.
    const isWhole = url === first && !answer.next && !hasAdvanced;
    const etag = isWhole ? answer.headers.etag : undefined;
    yield { items: answer.data, reached: { latest, etag } };
    // An edit moves its item to the end, and every later item up a place, past a page's edge.
    // Asking anew from the last time misses none; the link is for pages that share one second.
    url = answer.next && hasAdvanced ? from(latest, 1000) : answer.next;
  }
}

/** A page's reviews can take more requests than an hour allows, so each pull request is a step. */
async function* withReviews(connection: Connection, items: z.output<typeof issue>[], mark: Mark) {
  const { place } = connection;
  const reviewed = (mark.reviewed ??= {});
  const events: SourceEvent[] = [];
  for (const item of items) {
    const { number, updated_at: at } = item;
    events.push(issueEvent(place, item));
    if (!item.pull_request || reviewed[number] === at) continue;
    // A review in the same second would not change `updated_at`.
    const isSettled = Date.now() - Date.parse(at) > OVERLAP_MS;
    const reviews = await listAll(connection, review, `/pulls/${number}/reviews`);
    events.push(...reviews.flatMap((each) => reviewEvents(place, each)));
    if (isSettled) reviewed[number] = at;
    yield events.splice(0);
  }
  yield events;
}
