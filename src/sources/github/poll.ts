import * as z from "zod";
import type { SourceEvent } from "../../evidence/ingest/schema.ts";
import type { Connection, Page } from "../module.ts";
import { latestOf, OVERLAP_MS, serviceTime, shaped } from "../service.ts";
import { GITHUB, get, repositoryUrl } from "./api.ts";
import { comment, commentEvent, issue, issueEvent, review, reviewEvents } from "./events.ts";

const LISTS = { "/issues": issueEvents, "/issues/comments": comments, "/pulls/comments": comments };
const dated = z.array(z.object({ updated_at: serviceTime }));

/** How far one list has been read, and its `etag` from there on. */
interface Mark {
  latest?: string;
  etag?: string;
}

export async function* poll(connection: Connection, cursor?: string): AsyncGenerator<Page> {
  const marks: Record<string, Mark> = JSON.parse(cursor ?? "{}");
  for (const [list, eventsOf] of Object.entries(LISTS)) {
    for await (const { items, mark } of changedPages(connection, list, marks[list] ?? {})) {
      const events = await eventsOf(items, connection);
      marks[list] = mark;
      const watermark = latestOf(...Object.values(marks).map(({ latest }) => latest));
      yield { events, cursor: JSON.stringify(marks), watermark };
    }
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
    const last = shaped(GITHUB, dated, answer.data).at(-1)?.updated_at;
    const hasAdvanced = latestOf(latest, last) !== latest;
    if (hasAdvanced) latest = last;
    // An etag covers one page of one URL, so it serves only if the next pull would ask just that.
    const isWhole = url === first && !answer.next && !hasAdvanced;
    const etag = isWhole ? answer.headers.etag?.toString() : undefined;
    yield { items: answer.data, mark: { latest, etag } };
    // An edit moves its item to the end, and every later item up a place, past a page's edge.
    // Asking anew from the last time misses none; the link is for pages that share one second.
    url = answer.next && hasAdvanced ? from(latest, 1000) : answer.next;
  }
}

async function issueEvents(items: unknown, connection: Connection): Promise<SourceEvent[]> {
  const events: SourceEvent[] = [];
  for (const item of shaped(GITHUB, z.array(issue), items)) {
    events.push(issueEvent(item));
    let url =
      item.pull_request && repositoryUrl(connection, `/pulls/${item.number}/reviews?per_page=100`);
    while (url) {
      const { data, next } = await get(connection, url);
      events.push(...shaped(GITHUB, z.array(review), data).flatMap(reviewEvents));
      url = next;
    }
  }
  return events;
}

async function comments(items: unknown): Promise<SourceEvent[]> {
  return shaped(GITHUB, z.array(comment), items).map((item) => commentEvent(item));
}
