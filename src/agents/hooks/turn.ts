import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { hasCode } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { limits } from "../../base/limits.ts";
import { readFileList } from "../../kinds/code/file-list.ts";
import { changeOf } from "../../kinds/code/files.ts";
import { codeKind } from "../../kinds/code/kind.ts";
import { ownChanges, rangesLeftBehind } from "../../kinds/code/own-changes.ts";
import { propose, proposeChange } from "../../kinds/code/propose.ts";
import { takeSnapshot } from "../../kinds/code/snapshot.ts";
import { findWorktree, type Worktree } from "../../kinds/code/worktree.ts";
import type { Revision } from "../../review/events.ts";
import { isAcceptance, isFinished } from "../../review/settle.ts";
import { ifThere } from "../../review/texts.ts";
import { withdraw } from "../../review/withdraw.ts";
import { defineOperation, invoke } from "../../store/workspace/operation.ts";
import type { Call, Caller } from "../../store/workspace/workspace.ts";
import { isSameRepository } from "../worktree.ts";
import { authorship } from "./authorship.ts";
import { findRunningTurn, ownProposals } from "./conversation.ts";
import {
  type ConversationRecord,
  noteToolCall,
  readRecord,
  toolCalls,
  writeRecord,
} from "./record.ts";

const snapshotsIn = (folder: string) => join(folder, "snapshots");

/**
 * Notes how the working tree stands before the agent works. A turn that was interrupted goes on,
 * so that its work is still proposed.
 */
export async function beginTurn(
  folder: string,
  record: ConversationRecord,
  cwd: string,
  prompt: string,
): Promise<void> {
  const setting = ["config", "--type=bool", "countersign.recordPrompts"];
  const isRecorded = (await askGit(setting, { cwd })) === "true";
  const lastCallAt = toolCalls(folder).at(-1)?.at ?? Infinity;
  const isInterrupted = record.turn !== undefined && lastCallAt >= record.turn.at;
  const turn = (isInterrupted && record.turn) || { at: Date.now(), snapshots: {} };
  turn.prompt = isRecorded ? prompt.slice(0, limits.commentBytes / 4).toWellFormed() : undefined;
  record.turn = turn;
  writeRecord(folder, record);
  const [worktree] = isInterrupted ? [] : await worktreesAt(record.project, [cwd]);
  if (!worktree) return;
  try {
    turn.snapshots[worktree.root] = await takeSnapshot(worktree, snapshotsIn(folder));
    writeRecord(folder, record);
  } catch (error) {
    // The agent is asked to resolve it, most likely. The files' times then tell what it changed.
    if (!hasCode(error, "MERGE_CONFLICT")) throw error;
  }
}

export async function endTurn(folder: string): Promise<void> {
  const record = readRecord(folder);
  if (record) writeRecord(folder, { ...record, turn: undefined, endedAt: Date.now() });
  await rm(snapshotsIn(folder), { recursive: true, force: true });
}

/** It reads a conversation's record on this machine, so it is in no registry. */
export const proposeTurn = defineOperation({
  name: "propose.turn",
  summary: "Propose what the agent has changed in this turn, with its unaccepted earlier work",
  access: "write",
  local: true,
  input: propose.input.pick({ title: true, description: true }).extend({ folder: z.string() }),
  output: z.array(propose.output).describe("One for each worktree or branch that changed"),
  async run(call, { folder, ...words }) {
    const record = readRecord(folder);
    if (!record) return [];
    // Where the prompt was missed, the turn began with its first tool call at the latest.
    const at = record.turn?.at ?? toolCalls(folder, record.endedAt)[0]?.at;
    if (at === undefined) return [];
    const turn = (record.turn ??= { at, snapshots: {} });
    const calls = toolCalls(folder, at);
    const edited = calls.flatMap(({ paths = [] }) => paths.map((path) => dirname(path)));
    const places = [...Object.keys(turn.snapshots), ...calls.map(({ cwd }) => cwd), ...edited];
    await mkdir(snapshotsIn(folder), { recursive: true });

    const results = [];
    for (const worktree of await worktreesAt(record.project, [...places, call.cwd])) {
      const end = await takeSnapshot(worktree, snapshotsIn(folder));
      const start = turn.snapshots[worktree.root] ?? { at, uncommitted: [] };
      const mayBeOwn = authorship(folder, worktree.root, turn);
      const there = {
        ...call,
        cwd: worktree.root,
        requestId: `${call.requestId} ${worktree.root}`,
      };
      for (const range of await rangesLeftBehind(worktree, start.at)) {
        const apart = { ...there, requestId: `${there.requestId} ${range}` };
        results.push(await proposeChange(apart, propose.input.parse({ range })));
      }
      const result = await proposeIn(there, worktree, { folder, start, end, mayBeOwn }, words);
      if (result) results.push(result);
      turn.snapshots[worktree.root] = { ...end, at: Date.now() };
      writeRecord(folder, record);
    }
    return results;
  },
});

/**
 * An agent's own call of `propose`. Unless it chooses what to propose, that is its own work, as at
 * the end of its turn.
 */
export async function proposeAsAgent(caller: Caller, input: z.input<typeof propose.input>) {
  const turn = await findRunningTurn(caller);
  const { title, description, revises, ...selection } = input;
  const isChosen = Object.values(selection).some((value) => [value].flat().some(Boolean));
  if (!turn || isChosen) return invoke(propose, caller, input);
  await caller.workspace.db.refresh();
  const open = (await ownProposals(caller)).find(
    ({ latest, status }) => latest.payload.kind === codeKind.name && !isFinished(status),
  );
  if (revises && !open?.id.startsWith(revises)) return invoke(propose, caller, input);
  const kept = open ? await caller.workspace.ledger.text(open.latest.payload.title) : undefined;
  const words = { title: title ?? kept, description, folder: turn.folder };
  return (await invoke(proposeTurn, caller, words)).at(-1) ?? invoke(propose, caller, input);
}

type Period = Omit<Parameters<typeof ownChanges>[2], "pending" | "proposed">;

async function proposeIn(
  call: Call,
  worktree: Worktree,
  period: Period,
  words: { title?: string; description?: string },
) {
  const { ledger } = call.workspace;
  const filesOf = async (revision: Revision) =>
    (await ifThere(readFileList(ledger, changeOf(revision).files))) ?? [];
  const reviews = [];
  for (const review of await ownProposals(call)) {
    const origin = (await ledger.text(review.latest.payload.origin)) ?? "";
    const [, branch = "", folder] = /^(.*?) in (.*)$/s.exec(origin) ?? [];
    const isHere = folder === basename(worktree.root) && !branch.includes("..");
    if (isHere && review.latest.payload.kind === codeKind.name)
      reviews.push({ ...review, isOnBranch: branch === (worktree.branch ?? "detached HEAD") });
  }
  // A proposal of a stack is one commit, which only `propose --stack` revises.
  const whole = reviews.filter(({ latest }) => !changeOf(latest).stack);
  const last =
    whole.find(({ isOnBranch, status }) => isOnBranch && !isFinished(status)) ?? whole[0];
  const pending =
    last && !isAcceptance(last.status) && last.status !== "withdrawn" ? last : undefined;
  // What the agent proposed by itself meanwhile is no longer news.
  const meanwhile = reviews
    .map(({ latest }) => latest)
    .filter(({ occurredAt }) => Date.parse(occurredAt) > period.start.at)
    .toReversed();
  const folder = snapshotsIn(period.folder);
  const own = await ownChanges(ledger, worktree, {
    ...period,
    folder,
    pending: pending ? await filesOf(pending.latest) : [],
    proposed: (await Promise.all(meanwhile.map(filesOf))).flat(),
  });
  const open = pending && !isFinished(pending.status) ? pending : undefined;
  const isReworded = open && own.continues && (words.title ?? words.description) !== undefined;
  if (own.changed.length === 0 && !isReworded) return undefined;
  // Another conversation's command may have been running too. These files are not its work.
  const lastCall = toolCalls(period.folder).at(-1);
  const claimed = own.changed.map((path) => join(worktree.root, path));
  if (lastCall) noteToolCall(period.folder, lastCall.cwd, claimed);
  // Work that is only out of sight, on another branch, is not undone.
  const revises = own.continues || open?.isOnBranch ? open?.id : undefined;
  if (own.changes.length === 0) {
    const message = "This change is gone from the working tree.";
    if (revises) await invoke(withdraw, call, { proposal: revises, message });
    return undefined;
  }
  const base = pending && own.continues ? changeOf(pending.latest).baseCommit : own.base;
  const found = { base, head: own.head, changes: own.changes, objects: join(folder, "objects") };
  // A revision keeps its title, and commits bring their own.
  const isUntitled = !words.title && !revises && base === own.head;
  const title = isUntitled ? await titleOfPlan(call, period.folder) : words.title;
  return proposeChange(call, { ...propose.input.parse({ ...words, title }), revises }, found);
}

/** The first change after an accepted plan is taken to carry it out. */
async function titleOfPlan(call: Call, folder: string): Promise<string | undefined> {
  const plan = readRecord(folder)?.plan;
  const last = (await ownProposals(call)).find(
    ({ id, latest }) => id === plan || latest.payload.kind === codeKind.name,
  );
  if (!last || last.id !== plan) return undefined;
  return call.workspace.ledger.text(last.latest.payload.title);
}

/** The worktrees of the project's repository that some folders are in. */
async function worktreesAt(project: string, folders: string[]): Promise<Worktree[]> {
  const worktrees = new Map<string, Worktree>();
  for (const top of new Set(folders.map(topOf))) {
    if (!top || !(top === topOf(project) || (await isSameRepository(project, top)))) continue;
    try {
      const worktree = await findWorktree(top);
      worktrees.set(worktree.root, worktree);
    } catch (error) {
      if (!hasCode(error, "NOT_A_REPOSITORY")) throw error;
    }
  }
  return [...worktrees.values()];
}

function topOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? undefined : topOf(dirname(folder));
}
