import * as z from "zod";
import { progress } from "../base/progress.ts";
import { isBelow, readWatermark } from "../evidence/ingest/schema.ts";
import { asOnlyWorker } from "../runners/lease.ts";
import type { Lease } from "../store/log/port.ts";
import { refusal } from "../store/workspace/fields.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { storeDocuments } from "./documents.ts";
import { failureWith, historyOf, keepFailure, recordPull } from "./health.ts";
import { loadModule } from "./load.ts";
import { connectionTo, failureOf, keyOf, type Source } from "./settings.ts";
import { storeEvents } from "./store.ts";

export const pulled = z.object({
  name: z.string(),
  status: z
    .enum(["pulled", "failed", "busy", "stopped"])
    .describe("`busy` if another worker holds the source"),
  created: z.int(),
  error: refusal.nullable(),
});
export type Pulled = z.output<typeof pulled>;

/** A failure is a result, so that one source never keeps the others from being pulled. */
export async function pullSource(call: Call, source: Source): Promise<Pulled> {
  const result = await asOnlyWorker(call.workspace, keyOf(source), (lease) =>
    pullHeld(call, source, lease),
  );
  return result ?? { name: source.name, status: "busy", created: 0, error: null };
}

async function pullHeld(call: Call, source: Source, lease: Lease): Promise<Pulled> {
  const { workspace, signal } = call;
  const { name } = source;
  const started = new Date();
  const { notBefore = "", watermark: reached } = await historyOf(workspace, source);
  if (started.toISOString() < notBefore) {
    const error = await failureWith(workspace, source, "RATE_LIMITED");
    return { name, status: "failed", created: 0, error };
  }
  const tell = progress(call.report, name, "read");
  let [seen, created] = [0, 0];
  let watermark = reached;
  let retryAt: Date | undefined;
  let error: Pulled["error"] = null;
  try {
    for await (const step of storePages(call, source, lease)) {
      seen += step.seen;
      created += step.created;
      watermark = higherOf(watermark, step.watermark);
      signal.throwIfAborted();
      tell(seen);
    }
  } catch (thrown) {
    if (signal.aborted) return { name, status: "stopped", created, error };
    error = failureOf(thrown, source);
    if (error.code === "LEASE_LOST") return { name, status: "busy", created, error: null };
    retryAt = z.object({ retryAt: z.date() }).safeParse(thrown).data?.retryAt;
    await keepFailure(workspace, source, error);
  }
  await recordPull(workspace, source, {
    at: started.toISOString(),
    durationMs: Date.now() - started.getTime(),
    created,
    errorCode: error?.code ?? null,
    watermark,
    notBefore: retryAt?.toISOString(),
    lease,
  });
  return { name, status: error ? "failed" : "pulled", created, error };
}

/** Any other text than a time or a number might be the source's own, and is not kept. */
function higherOf(kept: string | undefined, given: string | undefined): string | undefined {
  const [before, after] = [readWatermark(kept)?.value, readWatermark(given)?.value];
  return after && !(before && isBelow(after, before)) ? given : kept;
}

async function* storePages(call: Call, source: Source, lease: Lease) {
  const { workspace } = call;
  const module = await loadModule(source);
  const connection = connectionTo(source, call);
  const name = `${keyOf(source)}:position`;
  const position = await workspace.ledger.log.getCursor(name);
  const pages = module.pull?.(connection, position) ?? [];
  for await (const { events, cursor: value, watermark } of pages) {
    const cursor = value === undefined ? undefined : { name, value };
    const created = await storeEvents(workspace, source, events, { lease, cursor });
    yield { seen: events.length, created, watermark };
  }
  const list = module.documents?.bind(module, connection);
  if (list) yield* storeDocuments(workspace, source, list, lease);
}
