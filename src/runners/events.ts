import * as z from "zod";
import { contentRef, textRef } from "../store/ledger/content.ts";
import { eventId } from "../store/ledger/event.ts";
import { defineEvent, type EventOf } from "../store/workspace/feature.ts";
import { runnerKind } from "./declaration.ts";

export const runnerUsed = z.object({
  name: z.string(),
  kind: runnerKind,
  remote: z.boolean().describe("What it is given leaves the machine"),
  revision: z.string().describe("The hash of its declaration"),
});

/** One revision of a runner, with the revision's hash as its subject. It is read, never run. */
export const runnerDeclared = defineEvent({
  type: "runner.declared",
  payload: runnerUsed.extend({ declaration: textRef }),
  noun: () => "runner",
  headline: async ({ payload }) => `${payload.name} (${payload.kind})`,
});

export const addedBy = z.enum(["person", "system"]);
export const outcome = z.enum(["succeeded", "invalid_output", "failed", "timed_out", "cancelled"]);
export const usage = z.object({ inputTokens: z.int(), outputTokens: z.int() }).partial();

const snapshot = z.object({
  instructions: textRef,
  outputSchema: textRef,
  parts: z.array(
    z.object({
      role: z.string(),
      title: textRef.optional(),
      addedBy,
      source: eventId.optional(),
      text: contentRef,
      madeFrom: z.array(contentRef).optional(),
    }),
  ),
});

/** The subject of a run's two events is the run's id. */
export const runStarted = defineEvent({
  type: "run.started",
  payload: z.object({
    task: z.string(),
    about: z.string().optional(),
    runner: runnerUsed,
    snapshot,
    /** The lease that its holder renews for as long as it lives. */
    lease: z.string(),
  }),
  noun: () => "run",
  // The snapshot repeats its sources, which search already finds.
  searchText: async ({ payload }) => `${payload.task} by ${payload.runner.name}`,
  headline: async ({ payload }) => `${payload.task} by ${payload.runner.name}`,
});

export const runEnded = defineEvent({
  type: "run.ended",
  payload: z.object({
    outcome,
    /** What the runner answered, valid or not. It may quote anything that the run was given. */
    output: textRef.optional(),
    madeFrom: z.array(contentRef).optional(),
    error: z.object({ code: z.string(), message: textRef, hint: textRef }).optional(),
    usage: usage.optional(),
    build: textRef.optional(),
    made: z.record(z.string(), z.string()).optional(),
  }),
  noun: () => "run",
  searchText: async ({ payload }, { ledger }) =>
    (await ledger.text(payload.error?.message)) ?? payload.outcome,
  headline: async ({ payload }, { ledger }) =>
    (await ledger.text(payload.error?.message)) ?? payload.outcome,
});

export type Snapshot = z.output<typeof snapshot>;
export type Started = EventOf<typeof runStarted>;
export type Ended = EventOf<typeof runEnded>;
