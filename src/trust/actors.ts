import { join } from "node:path";
import * as z from "zod";
import { messageOf } from "../base/errors.ts";
import { askGit } from "../base/git.ts";
import { actorNamed } from "./allowed-signers.ts";
import { committedFile, localFile, type TrustFile } from "./files.ts";
import type { Attribution } from "./provenance.ts";

const ACTOR_FILES = {
  committed: ".countersign/actors.json",
  local: ".countersign/actors.local.json",
};

const instant = z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
  error: "must be a date such as 2026-01-31, or a time with its zone such as 2026-01-31T09:00:00Z",
});

/** From its first instant up to, but not including, its last. */
const window = z
  .strictObject({
    person: z.string().transform(actorNamed),
    from: instant,
    until: instant.nullish(),
  })
  .refine(
    ({ from, until }) => !until || Date.parse(from) <= Date.parse(until),
    "ends before it starts",
  );

export const actorsFile = z.record(
  z.string(),
  z.strictObject({
    name: z.string().optional(),
    kind: z.string().optional(),
    actsFor: z.array(window).optional(),
  }),
);
export type Actors = z.output<typeof actorsFile>;

/** The committed map, with each attribute that the local one gives put in its place. */
export async function loadActors(root: string, ref: string) {
  const warnings: string[] = [];
  const [committed, local] = await Promise.all([
    committedFile(root, ref, ACTOR_FILES.committed),
    localOverride(root, warnings),
  ]);
  const actors = new Map<string, Actors[string]>();
  for (const source of [committed, local]) {
    for (const [name, attributes] of Object.entries(source ? parseActors(source, warnings) : {})) {
      const actor = actorNamed(name);
      actors.set(actor, { ...actors.get(actor), ...attributes });
    }
  }
  return { actors, warnings };
}

export function attributionOf(
  { name, kind, actsFor = [] }: Actors[string],
  time: string,
): Attribution {
  const at = Date.parse(time);
  const open = actsFor.filter(
    ({ from, until }) => Date.parse(from) <= at && (!until || at < Date.parse(until)),
  );
  const people = [...new Set(open.map(({ person }) => person))];
  return { name: name ?? null, kind: kind ?? null, actsFor: people, ambiguous: people.length > 1 };
}

function parseActors({ name, text }: TrustFile, warnings: string[]): Actors {
  try {
    return actorsFile.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    warnings.push(`${name} grants nothing: ${cause}`);
    return {};
  }
}

/** A tracked override would reach this machine by a pull, around the pinned ref. */
async function localOverride(root: string, warnings: string[]): Promise<TrustFile | undefined> {
  const source = await localFile(join(root, ACTOR_FILES.local));
  if (!source || !(await askGit(["ls-files", "--", ACTOR_FILES.local], { cwd: root })))
    return source;
  warnings.push(`${ACTOR_FILES.local} grants nothing while git tracks it.`);
  return undefined;
}
