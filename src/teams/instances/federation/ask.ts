import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { readDeclarations } from "../declarations.ts";
import { requireInstance } from "../instance.ts";
import { nameIn } from "../refs.ts";
import { type SubjectNote, subjectNote } from "../schema/note.ts";
import { answerFor } from "./answer.ts";
import { type Consulted, consult } from "./consult.ts";
import { expiryOf } from "./expiry.ts";
import { allowsCopies, packsOf } from "./packs.ts";
import { answer, describeGap, gap, question, summary } from "./reply.ts";

export const askInput = question.pick({ route: true, about: true });

const heard = answer.extend({
  pack: z.string(),
  summaries: z.array(
    summary.extend({ note: subjectNote.pick({ effect: true, text: true }).optional() }),
  ),
  freshness: answer.shape.freshness.extend({ stale_after: z.string() }),
});

export const asked = z.object({
  route: z.string(),
  answers: z.array(heard),
  gaps: z.array(gap.extend({ ref: z.string(), message: z.string() })),
});
export type Asked = z.output<typeof asked>;

export const askInstances = defineOperation({
  name: "federation.ask",
  summary: "Ask other instances on a named route; nothing is stored",
  access: "read",
  input: askInput,
  output: asked,
  run: ask,
});

export async function ask(call: Call, input: z.output<typeof askInput>): Promise<Asked> {
  const own = (await requireInstance(call.workspace)).instance.instance_ref;
  const route = await routeNamed(call, own, input.route);
  const { answers, gaps } = await consult(call, own, { ...input, route, via: [] }, answerFor);
  const notes = (await readDeclarations(call.workspace, "subject_note")).map(({ value }) => value);
  return {
    route,
    answers: answers.map((each) => withLocalNotes(each, notes)),
    gaps: gaps.map(describeGap),
  };
}

async function routeNamed({ workspace }: Call, own: string, given: string): Promise<string> {
  const packs = await packsOf(workspace, own);
  const routes = [...new Set(packs.flatMap(({ value }) => value.route_refs))];
  return (
    routes.find((route) => [route, nameIn(route)].includes(given)) ??
    routes.find((route) => nameIn(route) === given.toLowerCase()) ??
    fail(
      "NOT_FOUND",
      `No federation pack here has the route "${given}".`,
      routes.length > 0
        ? `Choose from: ${routes.map(nameIn).join(", ")}.`
        : "Add one with `countersign federation add <instance> <address> --route <name>`.",
    )
  );
}

/** Notes change the order and add words. Every summary that came is still there. */
function withLocalNotes({ answer, pack }: Consulted["answers"][number], all: SubjectNote[]) {
  const notes = all.filter(
    ({ instance_ref }) => pack.subject_note_policy?.applies && instance_ref === answer.instance_ref,
  );
  const summaries = answer.summaries.map((each) => {
    const note = notes.find(({ subject_ref }) => subject_ref === each.subject_ref);
    return { ...each, note: note && { effect: note.effect, text: note.text } };
  });
  const rank = ({ note }: (typeof summaries)[number]) => Number(note?.effect === "demote");
  const stale_after = expiryOf(pack.freshness_policy.stale_after, answer.freshness.answered_at);
  const mustRefresh =
    answer.freshness.requires_refresh_before_external_action ||
    Date.parse(stale_after) < Date.now();
  return {
    ...answer,
    pack: pack.id,
    may_keep: answer.may_keep && allowsCopies(pack),
    summaries: summaries.toSorted((a, b) => rank(a) - rank(b)),
    freshness: {
      ...answer.freshness,
      stale_after,
      requires_refresh_before_external_action: mustRefresh,
    },
  };
}
