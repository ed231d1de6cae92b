import { existsSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import * as z from "zod";
import { hashJson } from "../../base/hash.ts";
import { contentRef, hashOf } from "../../store/ledger/content.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import { selectEvents } from "../../store/views/events.ts";
import { homePath } from "../../store/workspace/home.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { committedFile, localFile, type TrustFile } from "../files.ts";
import { loadOverrides } from "./overrides.ts";
import { type Holder, holdersAmong, holdersInStore, scanning } from "./scanner.ts";

export const finding = z.object({
  id: z.string(),
  rule: z.string().describe("The secretlint rule, such as github, or credential-file"),
  status: z.enum(["open", "overridden"]).describe("An open one blocks whatever would send it"),
  overrideId: z.string().nullable(),
  field: z.string().describe("What the event calls the content, such as body or output"),
  path: z.string().nullable(),
  side: z.enum(["before", "after"]).nullable(),
  onlyBefore: z.boolean().describe("It is only in what changes replace, so git has it already"),
  line: z.int(),
  offset: z.int().describe("-1 for a whole file"),
  content: contentRef.describe("What `erase` takes, to remove it"),
  events: z.array(z.object({ id: z.string(), type: z.string(), subject: z.string() })),
});
export type Finding = z.output<typeof finding>;

export const exclusionReport = z.object({
  glob: z.string(),
  source: z.string(),
  files: z.int().describe("The files with findings that it matched"),
  findings: z.int(),
});

export type StoredScope =
  "store" | { subjects: readonly string[] } | { events: readonly LedgerEvent[] };

/** What looks like a secret in stored content. Nothing in the result is made from the secret. */
export async function findSecrets(workspace: Workspace, scope: StoredScope) {
  const places = placesIn(await holdersIn(workspace, scope)).filter(
    ({ hit }) => !workspace.ledger.isErased(hashOf(hit.content)),
  );
  const overrides = await loadOverrides(workspace);
  const { exclusions, excluding, warnings } = await loadExclusions(workspace);
  const current = new Set(
    places.filter(({ hit }) => hit.side !== "before").map(({ hit }) => hit.fingerprint),
  );
  const findings: Finding[] = [];
  const excluded = new Map(exclusions.map((each) => [each, [] as (string | null)[]]));
  for (const { id, hit, events } of places) {
    const { fingerprint, ...where } = hit;
    const exclusion = excluding(hit.path);
    const overrideId = overrides.get(fingerprint) ?? null;
    const status = overrideId ? "overridden" : "open";
    const onlyBefore = !current.has(fingerprint);
    if (exclusion) excluded.get(exclusion)?.push(hit.path);
    else findings.push({ id, status, overrideId, ...where, onlyBefore, events });
  }
  return {
    findings,
    exclusions: [...excluded].map(([exclusion, paths]) => ({
      ...exclusion,
      files: new Set(paths).size,
      findings: paths.length,
    })),
    warnings,
  };
}

/** Where a finding is, in a few words. */
export function placeOf({ path, side, line, field, events: [event] }: Finding): string {
  if (!side) return `line ${line} of the ${field} of a ${event?.type} event`;
  return `${path ?? "a file"}:${line}${side === "before" ? " (before)" : ""}`;
}

async function holdersIn(workspace: Workspace, scope: StoredScope): Promise<Holder[]> {
  if (scope === "store") return holdersInStore(workspace);
  const { db } = workspace;
  const events =
    "events" in scope
      ? scope.events
      : scope.subjects.flatMap((id) => selectEvents(db, "WHERE subject = ? ORDER BY position", id));
  return scanning(workspace, (scanner) => holdersAmong(scanner, events));
}

/** One for each match in each file, however many events hold that file. */
function placesIn(holders: Holder[]) {
  const places = new Map<string, { hit: Holder["hits"][number]; events: Holder["event"][] }>();
  for (const { event, hits } of holders) {
    for (const hit of hits) {
      const id = hashJson([hit.content, hit.offset, hit.rule, hit.path, hit.side]);
      const place = places.get(id) ?? { hit, events: [] };
      if (place.events.at(-1) !== event) place.events.push(event);
      places.set(id, place);
    }
  }
  return [...places].map(([id, place]) => ({ id, ...place }));
}

const FILE = "secrets-ignore";
const COMMITTED = `.countersign/${FILE}`;

export interface Exclusion {
  glob: string;
  source: string;
}

/** The committed list is read from the pinned ref alone, so a change cannot exclude its own leak. */
async function loadExclusions({ place: { root }, trust }: Workspace) {
  const { ref } = await trust.settings();
  const pinned = ref ? await committedFile(root, ref, COMMITTED) : undefined;
  const exclusions = [pinned, await localFile(homePath(FILE))].flatMap((file) =>
    file ? globsIn(file) : [],
  );
  const matcher = ignore({ ignorecase: false });
  for (const [index, { glob }] of exclusions.entries()) {
    matcher.add({ pattern: glob, mark: String(index) });
  }
  const wayOut = ref ? `it is committed to ${ref}` : "you pin a ref: `countersign trust pin <ref>`";
  const isUnread = pinned === undefined && existsSync(join(root, COMMITTED));
  return {
    exclusions,
    warnings: isUnread ? [`${COMMITTED} excludes nothing until ${wayOut}.`] : [],
    excluding: (path: string | null): Exclusion | undefined => {
      const verdict = path && ignore.isPathValid(path) ? matcher.test(path) : undefined;
      return verdict?.ignored ? exclusions[Number(verdict.rule?.mark)] : undefined;
    },
  };
}

function globsIn({ name: source, text }: TrustFile): Exclusion[] {
  return text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"))
    .map((glob) => ({ glob, source }));
}
