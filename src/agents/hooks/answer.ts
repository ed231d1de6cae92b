import { existsSync } from "node:fs";
import { shortId } from "../../base/ids.ts";
import { proposePlan } from "../../kinds/documents/plan.ts";
import { isAcceptance, isUndecided } from "../../review/settle.ts";
import { wait } from "../../review/wait.ts";
import { invoke } from "../../store/workspace/operation.ts";
import type { Caller } from "../../store/workspace/workspace.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { INTRODUCTION } from "../guidance.ts";
import { asConversation, ownProposals } from "./conversation.ts";
import {
  type Conversation,
  type HookAnswer,
  type HookEvent,
  type HookOptions,
  WAIT_SECONDS,
} from "./events.ts";
import { nextStep, takeNews } from "./news.ts";
import {
  folderOf,
  forgetOldConversations,
  noteToolCall,
  readRecord,
  writeRecord,
} from "./record.ts";
import type { Host } from "./respond.ts";
import { beginTurn, endTurn, proposeTurn } from "./turn.ts";

// Every conversation pays for these, and the agent can ask for more.
const START_TOKENS = 1_500;

/** Answers the events that need the store. */
export async function answer(
  host: Host,
  conversation: Conversation,
  event: Exclude<HookEvent, { type: "edit" | "shell-end" }>,
  options: HookOptions,
): Promise<HookAnswer> {
  const { client, id, model, cwd } = conversation;
  const folder = folderOf(conversation);
  if (event.type === "shell") {
    const { refusalOfPush } = await import("./guard.ts");
    const reason = await refusalOfPush(host, cwd, event.command);
    if (reason) return { decision: { type: "deny", reason } };
    noteToolCall(folder, cwd);
    return {};
  }

  const known = readRecord(folder);
  const project = known && existsSync(known.project) ? known.project : cwd;
  const record = {
    ...known,
    client,
    id,
    model: model ?? known?.model,
    project,
    parent: known && event.type !== "start" ? known.parent : process.ppid,
  };
  writeRecord(folder, record);
  if (!known) forgetOldConversations();
  const open = async () => asConversation(await host.open(project), folder, record);

  switch (event.type) {
    case "start": {
      const { giveContext } = await import("../context/packages.ts");
      const { text } = await invoke(giveContext, await open(), { budget: START_TOKENS });
      return { context: `${INTRODUCTION}\n\n${text}` };
    }
    case "prompt": {
      await beginTurn(folder, record, cwd, event.text);
      const caller = await open();
      const { remindOfPrompt } = await import("./reminders.ts");
      const reminder = await remindOfPrompt(caller, folder, event.text);
      const news = await takeNews(caller);
      const context = [news, reminder].filter(Boolean).join("\n\n");
      return context ? { context } : {};
    }
    case "plan":
      return reviewPlan(host, await open(), folder, event.text);
    case "turn-end": {
      const caller = await open();
      // A turn that only replied to comments has still put its proposal back before the person.
      const at = event.sentBack ? 0 : (record.turn?.at ?? Date.now());
      const proposed = await invoke(proposeTurn, { ...caller, cwd }, { folder });
      await endTurn(folder);
      const ids = proposed
        .filter(({ status }) => isUndecided(status))
        .map(({ proposalId }) => shortId(proposalId));
      const notice = `Countersign: proposal ${ids.join(" and ")} waits for you. \`countersign open\` shows it.`;
      const message = options.wait ? await awaitChanges(host, caller, at) : undefined;
      if (!message) return ids.length > 0 && !options.wait ? { notice } : {};
      // No prompt comes before the work that follows.
      await beginTurn(folder, { ...record, turn: undefined }, cwd, record.turn?.prompt ?? "");
      return { decision: { type: "resume", message } };
    }
  }
}

/** Waits for the decision on what a turn proposed. Gives the comments if there is more to do. */
async function awaitChanges(host: Host, caller: Caller, since: number) {
  await caller.workspace.db.refresh();
  const review = (await ownProposals(caller)).find(
    ({ latest, status }) =>
      latest.payload.kind === "code" &&
      isUndecided(status) &&
      Date.parse(latest.occurredAt) >= since,
  );
  if (!review) return undefined;
  const { status } = await awaitDecision(host, caller, review.id);
  if (!status.startsWith("needs_")) return undefined;
  // The agent's own call of `wait` may have taken the news.
  return (await takeNews(caller, review.id)) || nextStep(status);
}

async function reviewPlan(
  host: Host,
  caller: Caller,
  folder: string,
  body: string,
): Promise<HookAnswer> {
  if (!body.trim())
    return {
      decision: { type: "deny", reason: "The plan is empty or unreadable. Write it first." },
    };
  const { proposalId } = await invoke(proposePlan, caller, { name: "Plan", body });
  const { status, decisions } = await awaitDecision(host, caller, proposalId);
  if (isUndecided(status) || status === "withdrawn") {
    const reason = `Countersign: plan ${shortId(proposalId)} got no decision.`;
    return { decision: { type: "ask", reason } };
  }
  const news = await takeNews(caller, proposalId);
  if (!isAcceptance(status)) {
    const reason = `${news}\nRevise the plan, and present it again.`.trimStart();
    return { decision: { type: "deny", reason } };
  }
  const record = readRecord(folder);
  if (record) writeRecord(folder, { ...record, plan: proposalId });
  const edited = decisions.some(({ amended, replaced }) => amended && !replaced)
    ? `The person edited the plan before accepting it. Follow their text, which \`show\` gives for the document of proposal ${shortId(proposalId)}.`
    : "";
  const context = await forModel(caller.workspace, [news, edited].filter(Boolean).join("\n\n"));
  return { decision: { type: "allow" }, context: context || undefined };
}

async function awaitDecision(host: Host, caller: Caller, proposal: string) {
  const look = (timeout: number) => invoke(wait, caller, { proposal, timeout, untilDecided: true });
  const first = await look(0);
  if (!isUndecided(first.status)) return first;
  return host.showing(`/proposals/${proposal}`, () => look(WAIT_SECONDS));
}
