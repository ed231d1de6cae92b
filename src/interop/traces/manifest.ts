import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve, win32 } from "node:path";
import * as z from "zod";
import { responseType, route } from "../../agents/context/schema.ts";
import { fail } from "../../base/errors.ts";
import { pathWithin } from "../../base/paths.ts";
import { instant } from "../../evidence/ingest/schema.ts";
import { readJsonFile } from "../../kinds/records/json-file.ts";
import { name, texts } from "../../kinds/records/schema/fields.ts";
import { commitStatus } from "../../kinds/records/schema/output.ts";
import { constraint, resolvedEvidence } from "../../kinds/records/schema/packet.ts";

const path = z.string().regex(/^[^\0]+$/, "must be the path of a file");
const dated = z.object({ created_at: instant });

/** In the order in which they are stored: a packet notes the versions of what it shows. */
export const seedCollection = z.enum([
  "state",
  "memory",
  "source-event",
  "review-packet",
  "commit",
  "recent",
  "package",
  "agent-activation",
]);

/** State System's trace manifest. */
const manifest = dated.extend({
  id: z.string(),
  title: z.string(),
  seed_records: z.array(z.object({ collection: seedCollection, path })),
  source_event: z.object({ path }).optional(),
  review: dated
    .extend({
      source_event_id: z.string(),
      packet_id: name,
      persona_path: path,
      resolved_evidence: z.array(resolvedEvidence),
      governance_constraints: z.array(constraint),
      unresolved_evidence_refs: texts.default([]),
    })
    .optional(),
  commit: dated
    .extend({
      model_output_path: path,
      evidence_refs: texts,
      expected_status: commitStatus.optional(),
      expected_materialized_snapshot_count: z.number().optional(),
      expected_pending_approval_count: z.number().optional(),
    })
    .optional(),
  recent_change: dated
    .extend({
      source_event_id: z.string(),
      commit_id: z.string(),
      summary: z.string(),
      routes: z.array(route),
      opportunity_class_hints: texts,
      watermark_refs: texts,
      stale_after: instant,
      requires_refresh_before_external_action: z.boolean(),
    })
    .optional(),
  context_package: dated
    .extend({ persona_path: path, package_id: name, review_goal: z.string(), valid_until: instant })
    .optional(),
  render_package: z.object({ package_id: z.string() }).optional(),
  agent_activation: dated
    .extend({
      package_id: z.string(),
      consumer_ref: z.string(),
      activation_goal: z.string(),
      expected_response_type: responseType,
      activation_id: name.optional(),
    })
    .optional(),
  render_activation: z.object({ activation_id: z.string().optional() }).optional(),
  capture_response: dated
    .extend({
      package_id: z.string(),
      consumer_ref: z.string(),
      response_text: z.string(),
      response_id: name.optional(),
      activation_id: z.string().optional(),
    })
    .optional(),
});
export type Manifest = z.output<typeof manifest>;

function pathsIn(trace: Manifest): string[] {
  return [
    ...trace.seed_records.map((seed) => seed.path),
    trace.source_event?.path,
    trace.review?.persona_path,
    trace.commit?.model_output_path,
    trace.context_package?.persona_path,
  ].filter((each) => each !== undefined);
}

export interface Trace {
  manifest: Manifest;
  /** Reads a file that the manifest names. */
  read: <Value>(path: string, schema: z.ZodType<Value>) => Promise<Value>;
}

/**
 * A manifest's paths start either at its own folder or, as State System writes them, at a
 * project's root. The one that holds more of the files is taken, and no path may leave it.
 */
export async function openTrace(cwd: string, file: string, root?: string): Promise<Trace> {
  const given = await readJsonFile(resolve(cwd, file), manifest, file);
  const own = dirname(resolve(cwd, file));
  const chosen = root === undefined ? undefined : requireFolder(resolve(cwd, root));
  const starts = chosen
    ? [chosen, own].filter((each) => pathWithin(chosen, realpathSync.native(each)))
    : [own, cwd];
  const found = (start: string) =>
    pathsIn(given).filter((path) => existsSync(place(start, path))).length;
  const start = realpathSync.native(
    starts.reduce((best, each) => (found(each) > found(best) ? each : best)),
  );
  const locate = (path: string) => confined(chosen ?? start, start, path);
  for (const path of pathsIn(given)) locate(path);
  return { manifest: given, read: (path, schema) => readJsonFile(locate(path), schema, path) };
}

function confined(root: string, start: string, path: string): string {
  const file = place(start, path);
  const isInside = !win32.isAbsolute(path) && pathWithin(root, file);
  if (isInside && !existsSync(file)) {
    fail(
      "NOT_FOUND",
      `The manifest names ${path}, which is not in ${start}.`,
      "Name the folder that its paths start from with --root.",
    );
  }
  if (isInside && pathWithin(root, realpathSync.native(file))) return file;
  return fail(
    "INVALID_INPUT",
    `The manifest names ${path}, which is not a relative path that stays inside ${root}.`,
    "Move the file there, or name a wider folder with --root.",
  );
}

/** A manifest written on Windows may part its folders with backslashes. */
function place(start: string, path: string): string {
  return resolve(start, path.replaceAll("\\", "/"));
}

function requireFolder(root: string): string {
  if (existsSync(root)) return realpathSync.native(root);
  return fail("NOT_FOUND", `There is no folder ${root}.`, "Give --root one that exists.");
}
