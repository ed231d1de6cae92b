import { CountersignError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { sealText } from "../ledger/content.ts";
import type { Event, LedgerEvent } from "../ledger/event.ts";
import type { HeldEvent } from "../ledger/held.ts";
import { refusals } from "../log/refusals.ts";
import { erasure } from "../views/erased.ts";
import type { Action, Call } from "./workspace.ts";
import { transact, Write } from "./write.ts";

const SOURCE = "countersign";

/** `reused` says that there was nothing to record, because this earlier event already stood. */
export type Outcome<Payload> = LedgerEvent<Payload> & { reused: boolean };

/**
 * Runs `decide` at most once in effect, however often the request is repeated. `decide` returns
 * the first event that it records, which is what a repeat finds, or else an earlier event.
 * An operation that commits more than once names each further `step`.
 */
export async function act<Payload>(
  call: Call,
  decide: (action: Action) => LedgerEvent<Payload> | Promise<LedgerEvent<Payload>>,
  step = "",
): Promise<Outcome<Payload>> {
  const earlier = await firstOutcome<Payload>(call, step);
  if (earlier) return earlier;
  const record = async (write: Write) => {
    const first = await decide(actionOn(write, call, step));
    const sign = await call.workspace.passkeySigner(call);
    write.countersigned = await sign?.(write.events.map(({ event }) => event));
    return { ...first, reused: write.events.length === 0 };
  };
  try {
    const outcome = await transact(call.workspace, record, call.afterReply);
    if (!outcome.reused) call.onStored?.();
    return outcome;
  } catch (error) {
    // The same request may have won a race against this copy of it.
    const twin = await firstOutcome<Payload>(call, step);
    if (twin) return twin;
    throw error;
  }
}

/** As `act`, for several items in one commit. With no items, it does nothing. */
export async function actOnEach<Item>(
  call: Call,
  [first, ...rest]: readonly Item[],
  decide: (action: Action, item: Item) => Promise<LedgerEvent>,
  step = "",
): Promise<void> {
  if (first === undefined) return;
  const decideAll = async (action: Action) => {
    const event = await decide(action, first);
    for (const item of rest) await decide(action, item);
    return event;
  };
  await act(call, decideAll, step);
}

/** Lets one touch of a passkey sign what several steps will record, so that none asks again. */
export async function signTogether(
  call: Call,
  steps: readonly { step: string; decide: (action: Action) => Promise<unknown> }[],
): Promise<void> {
  const sign = await call.workspace.passkeySigner(call);
  if (!sign) return;
  const events: Event[] = [];
  for (const { step, decide } of steps) {
    if (await firstOutcome(call, step)) continue;
    const write = new Write(call.workspace);
    try {
      await decide(actionOn(write, call, step));
      events.push(...write.events.map(({ event }) => event));
    } catch (error) {
      // The step itself reports its refusal.
      if (!(error instanceof CountersignError)) throw error;
    }
  }
  await sign(events);
}

/** An action that is never committed, to learn what a write would record or refuse. */
export function uncommittedAction(call: Call): Action {
  return actionOn(new Write(call.workspace), call, "");
}

/** What this request recorded when it was first made, if this is a repeat. */
export async function firstOutcome<Payload>(
  call: Call,
  step = "",
): Promise<Outcome<Payload> | undefined> {
  if (!call.requestDigest) return undefined;
  const event = await findRequest(call, step);
  if (!event) return undefined;
  const payload = event.payload as Payload & { requestDigest?: string };
  if (payload.requestDigest !== call.requestDigest) throw refusals.keyConflict();
  call.onStored?.();
  // A copy of this request may have stored it after the views were pinned.
  await call.workspace.db.tryRefresh();
  return { ...event, payload, reused: false };
}

type Request = Pick<Call, "workspace" | "actor" | "requestId">;

/** The one event that `decide` would record, if any. Nothing is appended. */
export async function dryRun(
  request: Request,
  decide: (action: Action) => Promise<unknown>,
): Promise<HeldEvent | undefined> {
  const { workspace } = request;
  const { signal } = new AbortController();
  const call = { ...request, cwd: workspace.place.root, signal, report() {}, body: [] };
  const write = new Write(workspace);
  await decide(actionOn(write, call, ""));
  const [first] = write.events;
  const contents = write.contents.map(({ hash, bytes }) => [
    hash,
    Buffer.from(bytes).toString("base64"),
  ]);
  return first && { ...first, contents: Object.fromEntries(contents) };
}

export function findRequest(request: Request, step = "") {
  return request.workspace.ledger.findByKey({
    source: SOURCE,
    key: derive(request, step, "key", 0),
  });
}

function derive({ actor, requestId }: Request, step: string, purpose: string, index: number) {
  return sha256(JSON.stringify([actor, requestId, step, purpose, index]));
}

function actionOn(write: Write, call: Call, step: string): Action {
  // What it quotes or copies may be erased before it commits.
  write.guard(erasure.type);
  let drawn = 0;
  const occurredAt = new Date().toISOString();
  return {
    call,
    workspace: call.workspace,
    conditions: write.conditions,
    guard: (...tags) => write.guard(...tags),
    bytes: (bytes) => write.bytes(bytes),
    tree: (node) => write.tree(node),
    text: (text) => write.keep(sealText(text, derive(call, step, "salt", drawn++))),
    newSubject: () => derive(call, step, "subject", drawn++),
    record(type, subject, payload, { actor = call.actor } = {}) {
      const index = write.events.length;
      const key = derive(call, step, "key", index);
      const requestDigest = index === 0 ? call.requestDigest : undefined;
      const draft = { type: type.type, subject, actor, source: SOURCE, key, occurredAt };
      return write.add({ ...draft, payload: { ...payload, requestDigest } }, type);
    },
  };
}
