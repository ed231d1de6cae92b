import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { sha256 } from "../../../base/hash.ts";
import { keepJson } from "../../../kinds/records/save.ts";
import { time } from "../../../kinds/records/schema/fields.ts";
import { act, firstOutcome } from "../../../store/workspace/action.ts";
import { titleInput } from "../../../store/workspace/fields.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { declare, readDeclarations } from "../declarations.ts";
import { requireInstance } from "../instance.ts";
import { instanceInput, nameIn } from "../refs.ts";
import { type SubjectNote, subjectNote } from "../schema/instance.ts";
import { type Consulted, consult } from "./answer.ts";
import { answerKept } from "./events.ts";
import { allowsCopies, packsOf } from "./packs.ts";
import { answer, describeGap, gap, question, summary } from "./reply.ts";

const askInput = question.pick({ route: true, about: true });

const heard = answer.extend({
  pack: z.string(),
  summaries: z.array(
    summary.extend({ note: subjectNote.pick({ effect: true, text: true }).optional() }),
  ),
  freshness: answer.shape.freshness.extend({ stale_after: z.string() }),
});

const asked = z.object({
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

async function ask(call: Call, input: z.output<typeof askInput>): Promise<Asked> {
  const own = (await requireInstance(call.workspace)).instance.instance_ref;
  const route = await routeNamed(call, own, input.route);
  const { answers, gaps } = await consult(call, own, { ...input, route, via: [] });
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

const DURATION =
  /^P(?:(\d{1,3})Y)?(?:(\d{1,3})M)?(?:(\d{1,3})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,6})M)?(?:(\d{1,9})S)?)?$/i;
const DAY = 86_400;
const UNIT_SECONDS = [365 * DAY, 30 * DAY, 7 * DAY, DAY, 3_600, 60, 1];

/** A pack's `stale_after` is a time or an ISO 8601 duration. Anything else promises no time at all. */
export function expiryOf(staleAfter: string, from: string): string {
  const amounts = DURATION.exec(staleAfter)?.slice(1);
  if (!amounts) return time.safeParse(staleAfter).data ?? from;
  const seconds = UNIT_SECONDS.reduce((sum, unit, at) => sum + unit * Number(amounts[at] ?? 0), 0);
  return new Date(Date.parse(from) + seconds * 1000).toISOString();
}

export const keepAnswer = defineOperation({
  name: "federation.keep",
  summary: "Ask other instances and keep the answer as evidence, if both sides' packs allow it",
  access: "write",
  input: askInput,
  output: asked.extend({ eventId: z.string() }),
  async run(call, input) {
    const { id, payload } =
      (await firstOutcome<z.output<typeof answerKept.payload>>(call)) ??
      (await keep(call, await ask(call, input)));
    const kept = await call.workspace.ledger.json<Asked>(payload.answer);
    return { ...kept, eventId: id };
  },
});

function keep(call: Call, { answers, ...rest }: Asked) {
  if (answers.length === 0) {
    const why = rest.gaps.map(({ message }) => message).join(" ");
    fail("REMOTE_UNAVAILABLE", `There is no answer to keep: ${why}`, "Nothing was stored.");
  }
  const barred = answers.find(({ may_keep }) => !may_keep);
  if (barred) {
    fail(
      "FORBIDDEN",
      `The answer of ${nameIn(barred.instance_ref)} may be read, but not kept.`,
      "Nothing was stored. Both its pack and yours must allow copies (--allow-copies).",
    );
  }
  // A copy of a note would outlive the note's erasure.
  const unannotated = answers.map((answer) => ({
    ...answer,
    summaries: answer.summaries.map(({ note: _, ...summary }) => summary),
  }));
  return act(call, async (action) =>
    action.record(answerKept, action.newSubject(), {
      answer: keepJson(action, { ...rest, answers: unannotated }),
    }),
  );
}

export const noteSubject = defineOperation({
  name: "federation.note",
  summary: "Explain or demote a subject in another instance's answers; it is never hidden",
  access: "person",
  input: z.object({
    instance: instanceInput,
    subject: titleInput,
    message: titleInput.optional().describe("What is shown with the subject"),
    demote: z.boolean().default(false).describe("Also list it after the others"),
    remove: z.boolean().default(false).describe("Take the note back"),
  }),
  output: z.object({ note: subjectNote.nullable(), revision: z.string() }),
  async run(call, { instance, subject, message, demote, remove }) {
    if (remove === Boolean(message))
      fail("INVALID_INPUT", "Give either a message or --remove.", "A note always says why.");
    const effect = demote ? ("demote" as const) : ("explain" as const);
    const note = message
      ? { instance_ref: instance, subject_ref: subject, effect, text: message }
      : undefined;
    const name = sha256(`${instance} ${subject}`);
    const { id } = await act(call, (action) => declare(action, "subject_note", name, note));
    return { note: note ?? null, revision: id };
  },
});
