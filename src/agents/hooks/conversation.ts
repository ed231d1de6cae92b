import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { revisionProposed } from "../../review/events.ts";
import { findTarget, loadReview } from "../../review/load.ts";
import type { Review } from "../../review/settle.ts";
import type { View } from "../../store/views/view.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { findCheckout } from "../../store/workspace/clone.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import type { Caller } from "../../store/workspace/workspace.ts";
import { agentNamed } from "../../trust/identity.ts";
import { isSameRepository } from "../worktree.ts";
import { allFolders, type ConversationRecord, readRecord, toolCalls } from "./record.ts";

/** Variables in which a client tells its commands and servers the conversation. */
const ID_VARIABLES = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"];
/** A turn that was interrupted stays open, also after its client has gone. */
const ACTIVE_MS = 15 * 60 * 1000;

export function asConversation(caller: Caller, folder: string, record: ConversationRecord): Caller {
  const { client, id, model, turn } = record;
  const conversation = { key: sha256(basename(folder)), client, id, model, prompt: turn?.prompt };
  return { ...caller, actor: agentNamed(client), conversation };
}

/**
 * The turn that a command or an MCP call comes from, among those that hooks have seen begin.
 * Nothing where several could be meant, since a wrong guess would revise another's proposal.
 */
export async function findRunningTurn({ actor, cwd }: Caller) {
  const ids = ID_VARIABLES.map((name) => process.env[name]).filter(Boolean);
  const recently = Date.now() - ACTIVE_MS;
  const running = [];
  for (const folder of allFolders()) {
    const record = readRecord(folder);
    if (!record?.turn) continue;
    const { at } = record.turn;
    const [isSibling, isNamed] = [record.parent === process.ppid, ids.includes(record.id)];
    const isActive = at > recently || toolCalls(folder, recently).length > 0;
    if (!isSibling && !isNamed && !(isActive && agentNamed(record.client) === actor)) continue;
    if (record.project === cwd || (await isSameRepository(record.project, cwd)))
      running.push({ folder, record, at, isSibling, isNamed });
  }
  running.sort((one, other) => other.at - one.at);
  // A server outlives the conversation that its variables name, so its parent counts first.
  const found =
    running.find(({ isSibling }) => isSibling) ??
    running.find(({ isNamed }) => isNamed) ??
    (running.length === 1 ? running[0] : undefined);
  return found && { ...found, cwd: toolCalls(found.folder, found.at).at(-1)?.cwd };
}

/** The caller as part of its conversation, if hooks know of one. A person is in none. */
export async function inConversation(caller: Caller): Promise<Caller> {
  const turn = isPerson(caller.actor) ? undefined : await findRunningTurn(caller);
  return turn ? asConversation(caller, turn.folder, turn.record) : caller;
}

/** A client starts an MCP server for each conversation. This stands for one that no hook has named. */
let serverKey: string | undefined;

export function serverConversation(actor: string): Caller["conversation"] {
  return { key: (serverKey ??= sha256(randomUUID())), client: actor.replace("agent:", "") };
}

/** A server with no proposal yet that waits on one by its agent was restarted, and goes on with it. */
export async function resumeConversation(caller: Caller, proposal: string): Promise<void> {
  if (!serverKey || caller.conversation?.key !== serverKey) return;
  if ((await ownProposals(caller)).length > 0) return;
  const { actor, payload } = (await findTarget(caller.workspace, proposal)).review.latest;
  if (actor === caller.actor) serverKey = payload.conversation?.key ?? serverKey;
}

/** The worktree that hooks last saw the agent work in. Its server stays where it was started. */
export async function enteredWorktree(caller: Caller): Promise<string | undefined> {
  const cwd = (await findRunningTurn(caller))?.cwd;
  if (!cwd || !(await isSameRepository(caller.cwd, cwd))) return undefined;
  const [ours, theirs] = await Promise.all([findCheckout(caller.cwd), findCheckout(cwd)]);
  return ours?.root === theirs?.root ? undefined : theirs?.root;
}

export const conversationProposalsView: View = {
  name: "conversation_proposals",
  version: 1,
  types: [revisionProposed.type],
  tables: {
    conversation_proposals: `
      CREATE TABLE conversation_proposals (
        conversation TEXT, proposal TEXT, UNIQUE (conversation, proposal)
      )`,
  },
  fold: (events) => (db) => {
    for (const event of events) {
      const key = isOfType(event, revisionProposed) && event.payload.conversation?.key;
      if (key) db.run("REPLACE INTO conversation_proposals VALUES (?, ?)", key, event.subject);
    }
  },
};

/** The proposals that the caller's conversation has a revision in, the last revised first. */
export async function ownProposals({ workspace, conversation }: Caller): Promise<Review[]> {
  const { db } = workspace;
  await db.including(conversationProposalsView);
  const sql =
    "SELECT proposal FROM conversation_proposals WHERE conversation = ? ORDER BY rowid DESC";
  return db
    .all<{ proposal: string }>(sql, conversation?.key ?? "")
    .flatMap(({ proposal }) => loadReview(db, proposal) ?? []);
}
