import { CountersignError, hasCode } from "../../base/errors.ts";
import { newerFormat } from "../../base/formats.ts";
import { whileContended } from "../../base/retry.ts";
import { type ContentRef, type Sealed, sealBytes, sealTree } from "../ledger/content.ts";
import { type Draft, type Event, sealEvent } from "../ledger/event.ts";
import type { Batch, Content } from "../log/port.ts";
import { refusals } from "../log/refusals.ts";
import { tagsOf } from "./feature.ts";
import type { Caller, EventType, Workspace } from "./workspace.ts";

const HELD_BYTES = 32 * 1024 * 1024;
const MOST_RETRIES = 3;

/** One atomic batch in the making: events, their content, and the guards on what was read. */
export class Write {
  readonly workspace: Workspace;
  /** A lease that must still be held at the commit, and a cursor that moves with it. */
  readonly conditions: Pick<Batch, "lease" | "cursor"> = {};
  readonly events: { event: Event; tags: readonly string[] }[] = [];
  /** After the commit, the ids that it stored. Another writer may have observed the rest first. */
  readonly created = new Set<string>();
  /** A passkey's signatures, by event id. */
  countersigned?: ReadonlyMap<string, string>;
  readonly #guarded = new Set<string>();
  #contents: Content[] = [];
  #heldBytes = 0;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
  }

  /** Starts over if any of the tags gets an event before this commits. A subject is a tag. */
  guard(...tags: string[]): void {
    for (const tag of tags) this.#guarded.add(tag);
  }

  add<Payload>(draft: Draft<Payload>, type?: EventType<Payload>): Event<Payload> {
    const event = sealEvent(draft);
    this.events.push({ event, tags: tagsOf(draft, type ? [type] : []) });
    return event;
  }

  keep<Ref extends ContentRef>(content: Sealed<Ref>): Ref {
    this.#contents.push(content);
    this.#heldBytes += content.bytes.length;
    return content.ref;
  }

  tree(node: unknown) {
    return this.keep(sealTree(node));
  }

  /** Captured files go ahead of their events once there are many, so memory stays bounded. */
  async bytes(bytes: Uint8Array) {
    const ref = this.keep(sealBytes(bytes));
    if (this.#heldBytes > HELD_BYTES) {
      this.#heldBytes = 0;
      const { ledger } = this.workspace;
      await ledger.log.putContent(ledger.unerased(this.#contents.splice(0)));
    }
    return ref;
  }

  get contents(): readonly Content[] {
    return this.#contents;
  }

  async commit(readAt: number): Promise<void> {
    if (this.events.length === 0 && !this.conditions.cursor) return;
    const appended = await this.workspace.ledger.append({
      ...this.conditions,
      events: this.events,
      countersigned: this.countersigned,
      contents: this.#contents,
      guard: { tags: [...this.#guarded], after: readAt },
    });
    for (const [index, { event }] of this.events.entries()) {
      if (appended[index]?.created) this.created.add(event.id);
    }
  }
}

/**
 * Runs `decide` at the head of the log and commits what it adds; again, if a guard fails.
 * Afterwards the snapshot holds the new events, unless a lone one is left to `afterReply`.
 */
export function transact<T>(
  workspace: Workspace,
  decide: (write: Write) => Promise<T>,
  afterReply?: Caller["afterReply"],
): Promise<T> {
  const { db, ledger, views } = workspace;
  let retries = 0;
  return whileContended(
    (error) => hasCode(error, "GUARD_FAILED"),
    async () => {
      if (!db.isPinned || (await ledger.log.head()) > db.position) await db.refresh();
      const readAt = db.position;
      const halt = views.haltedAt;
      if (halt)
        throw newerFormat("event", halt.format ?? 0, `The event at position ${halt.position}`);
      const write = new Write(workspace);
      const result = await decide(write).catch(async (error: unknown) => {
        // A refusal passes no guard, so a rival's commit may have outdated it.
        const mayRetry = error instanceof CountersignError && retries++ < MOST_RETRIES;
        const isOvertaken = mayRetry && (await ledger.log.head()) > readAt;
        throw isOvertaken ? refusals.guardFailed() : error;
      });
      await write.commit(readAt);
      if (write.events.length === 0) return result;
      if (afterReply && write.events.length === 1) afterReply(() => db.refreshAll());
      else await db.tryRefresh();
      return result;
    },
  );
}
