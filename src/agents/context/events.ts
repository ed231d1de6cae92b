import * as z from "zod";
import { contentRef, type TextRef, textRef } from "../../store/ledger/content.ts";
import { eventId } from "../../store/ledger/event.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { defineEvent } from "../../store/workspace/feature.ts";

/** Each holds one JSON `record`. `madeFrom` names what it copies from. */
const recorded = z.object({ record: textRef, madeFrom: z.array(contentRef) });

// These only repeat words that search finds where they came from.
const unsearched = async () => "";

export const changeRouted = defineEvent({
  type: "change.routed",
  payload: recorded,
  noun: () => "change",
  searchText: ({ payload }, { ledger }) => summaryOf(ledger, payload.record),
  headline: ({ payload }, { ledger }) => summaryOf(ledger, payload.record),
});

export const contextGiven = defineEvent({
  type: "context.given",
  payload: recorded.extend({ text: textRef }),
  tags: () => ["context.given"],
  noun: () => "context",
  searchText: unsearched,
  headline: async () => "Gave out a context package",
});

export const agentActivated = defineEvent({
  type: "agent.activated",
  payload: recorded,
  noun: () => "activation",
  searchText: unsearched,
  headline: async () => "Activated an agent with a context package",
});

export const responseCaptured = defineEvent({
  type: "response.captured",
  payload: recorded.extend({ text: textRef, package: eventId, activation: eventId.optional() }),
  noun: () => "response",
  searchText: ({ payload }, { ledger }) => ledger.text(payload.text),
  headline: ({ payload }, { ledger }) => ledger.text(payload.text),
});

async function summaryOf(ledger: Ledger, ref: TextRef): Promise<string> {
  return (await ledger.findJson<{ summary: string }>(ref))?.summary ?? "";
}
