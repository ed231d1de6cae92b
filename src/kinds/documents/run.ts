import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { requireUnfinished } from "../../review/revise.ts";
import type { Review } from "../../review/settle.ts";
import { requireHeads } from "../../review/versions.ts";
import type { Part, Task } from "../../runners/request.ts";
import { findRun } from "../../runners/runs.ts";
import { runnerNamed } from "../../runners/settings.ts";
import { awaitRun, madeBy, startRun } from "../../runners/start.ts";
import { excerpt } from "../../store/views/full-text.ts";
import { firstOutcome } from "../../store/workspace/action.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { idInput, messageInput, titleInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call, Workspace } from "../../store/workspace/workspace.ts";
import { conform } from "./hunks.ts";
import { exactText, findDocument, findVersion } from "./load.ts";
import { feedbackParts, selectedParts } from "./parts.ts";
import { changeOf, findProposalOn, proposalsOn, proposeText } from "./propose.ts";
import { bodyInput } from "./schema.ts";

const MOST_CONTEXT = 100;

const INSTRUCTIONS = `You edit one Markdown document, and a person reviews your edit word by word.
Do what the instruction asks and change nothing else: keep the front matter, the layout and every other sentence exactly as they are.
Take facts only from the document and the context. Where there is feedback on earlier attempts, follow it, and do not bring back what a reviewer took out unless the instruction asks for it.`;

const edit = z.object({
  summary: titleInput.describe("What you changed, in one line"),
  body: bodyInput.describe("The whole document after your edit"),
});

const runInput = z.object({
  document: idInput,
  base: idInput.optional().describe("The head to edit, where several compete"),
  instruction: messageInput.optional().describe("By default, that of the run being revised"),
  runner: z.string().optional().describe("By default, that of the run being revised, or fixture"),
  context: z.array(idInput).max(MOST_CONTEXT).optional().describe("Events and document versions"),
  revises: idInput.optional().describe("By default, a runner's proposal that was sent back"),
  new: z.boolean().default(false).describe("Start a proposal even where one could be revised"),
  wait: z.boolean().default(true).describe("Answer when the run is over, not when it starts"),
});

export const runOnDocument = defineOperation({
  name: "doc.run",
  summary: "Ask a runner to propose an edit",
  access: "write",
  role: "reviewer",
  input: runInput,
  output: z.object({
    runId: z.string(),
    runner: z.string(),
    fixture: z.boolean().describe("The built-in runner answered, which is no model"),
    proposalId: z.string().nullable(),
    revisionId: z.string().nullable(),
    unchanged: z.boolean().describe("It returned that revision's edit again"),
  }),
  async run(call, input) {
    const runId = (await firstOutcome(call))?.subject ?? (await start(call, input));
    const { name, kind } = findRun(call.workspace, runId).payload.runner;
    const made: Record<string, string> = input.wait ? madeBy(await awaitRun(call, runId)) : {};
    const { proposalId = null, revisionId = null } = made;
    const unchanged = made.repeats !== undefined;
    return { runId, runner: name, fixture: kind === "fixture", proposalId, revisionId, unchanged };
  },
});

async function start(call: Call, input: z.output<typeof runInput>): Promise<string> {
  const { workspace } = call;
  const { db, document, version } = findDocument(workspace, input.document);
  const base = input.base ? findVersion(db, document.id, input.base) : version;
  requireHeads(db, document.id, [base.id]);
  const revised = await findRevised(call, document.id, input);
  const last = await inputsOfRun(workspace, revised && changeOf(revised.latest).run);
  const instruction =
    input.instruction ??
    last?.instruction ??
    fail("INVALID_INPUT", "The runner needs an instruction.", 'Say what to change: -m "…"');

  const text = await exactText(workspace.ledger, base.payload.content);
  const context = await selectedParts(workspace, input.context ?? last?.context ?? []);
  const feedback = await feedbackParts(call, document.id, revised);
  const { body } = base.payload.content;
  const task: Task<z.output<typeof edit>> = {
    name: "document.edit",
    about: document.id,
    instructions: INSTRUCTIONS,
    parts: [
      { role: "instruction", addedBy: "person", text: instruction },
      { role: "document", addedBy: "person", title: text.title, source: base.id, ref: body },
      ...context,
      ...feedback,
    ],
    output: edit,
    fixture: () => fixtureEdit(text.body, instruction, [...context, ...feedback]),
    // A base that went stale meanwhile loses no work: the proposal says so, and cannot be accepted.
    async finish(action, output, { runId, snapshotId }) {
      const now = revised && (await findProposalOn(workspace, document.id, revised.id)).review;
      // A decision made during the run is not overridden.
      if (now && now.status !== revised.status) requireUnfinished(action, now);
      const revises = now?.id;
      const edited = { body: conform(output.body, text.body) };
      const revision = await proposeText(action, base, edited, {
        title: output.summary,
        evidence: [snapshotId, ...context.flatMap(({ source }) => source ?? [])],
        revises,
        new: !revises,
        run: runId,
        madeFrom: findRun(workspace, runId).payload.snapshot.parts.map((part) => part.text),
      });
      const made = { proposalId: revision.subject, revisionId: revision.id };
      return changeOf(revision).run === runId ? made : { ...made, repeats: revision.id };
    },
  };
  return startRun(call, await runnerNamed(input.runner ?? last?.runner), task);
}

async function findRevised(
  call: Call,
  documentId: string,
  { revises, new: isNew }: z.output<typeof runInput>,
) {
  if (revises && isNew) {
    fail("INVALID_INPUT", "A run cannot be both new and a revision.", "Drop --new or --revises.");
  }
  if (isNew) return undefined;
  if (!revises) {
    const all = await proposalsOn(call.workspace, documentId);
    return all.findLast((review) => review.status.startsWith("needs_") && mayRerun(call, review));
  }
  const { review } = await findProposalOn(call.workspace, documentId, revises);
  if (mayRerun(call, review)) return review;
  return fail(
    "INVALID_INPUT",
    `${shortId(review.id)} is the work of ${review.latest.actor}, which your run cannot replace.`,
    "Leave it to its author, or start a proposal beside it with --new.",
  );
}

/** A run revises only what a run made, and an agent's only what its own run made. */
function mayRerun({ workspace, actor }: Call, { latest }: Review): boolean {
  const { run } = changeOf(latest);
  if (!run) return false;
  return isPerson(actor) || findRun(workspace, run).actor === actor;
}

/** What the person chose for an earlier run. */
async function inputsOfRun(workspace: Workspace, runId: string | undefined) {
  if (!runId) return undefined;
  const { runner, snapshot } = findRun(workspace, runId).payload;
  const typed = snapshot.parts.find(({ role }) => role === "instruction");

  return {
    runner: runner.name,
    instruction: (await workspace.ledger.findBytes(typed?.text))?.toString(),
    context: snapshot.parts.flatMap(({ role, source }) => (role === "context" && source) || []),
  };
}

/** The fixture runner's edit: no model, only a closing section that lists what it was given. */
function fixtureEdit(body: string, instruction: string, given: readonly Part[]) {
  const lines = given.flatMap((part) => {
    if (part.role === "context") return `- Context: ${part.title}`;
    return part.role === "feedback" && "text" in part ? `- Feedback: ${excerpt(part.text)}` : [];
  });
  const note = ["## Fixture note", "", `- Instruction: ${excerpt(instruction)}`, ...lines, ""];
  const gap = body === "" ? "" : body.endsWith("\n") ? "\n" : "\n\n";
  return { summary: `Fixture edit: ${excerpt(instruction)}`, body: body + gap + note.join("\n") };
}
