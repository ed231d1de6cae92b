import { PassThrough, Readable } from "node:stream";
import { expect, test, vi } from "vitest";
import * as z from "zod";
import { parseOutput } from "../../src/runners/exchange.ts";
import { askProcess } from "../../src/runners/process-runner.ts";
import * as programs from "../../src/runners/program.ts";
import { jsonLines } from "../support/source-events.js";
import { fuzz, inPieces } from "./mutate.js";

test("a runner's messages give an answer, or are refused", async ({ onTestFinished }) => {
  const started = vi.spyOn(programs, "withProgram");
  onTestFinished(() => started.mockRestore());
  const conversation = jsonLines([
    { type: "ready", protocol: "countersign-runner", version: 1, build: "1", operations: ["edit"] },
    { type: "progress", message: "Reading" },
    { type: "result", output: { body: "größe" } },
  ]);
  const codes = await fuzz([conversation], async (bytes, dice) => {
    const stdout = Readable.from(inPieces(bytes, dice), { objectMode: false, encoding: "utf8" });
    const program = { stdout, stdin: new PassThrough(), stop() {}, exit: async () => {} };
    started.mockImplementation((_runner, _exchange, talk) => talk(program));
    const reply = { text: "" };
    await askProcess({ name: "fuzzed" }, { request: { task: "edit" }, reply, progress() {} });
    expect(() => JSON.parse(reply.text)).not.toThrow();
  });
  expect(codes).toEqual(expect.arrayContaining(["MALFORMED_READY_HANDSHAKE", "PROTOCOL_ERROR"]));
});

test("a model's answer gives valid text, or is refused", async () => {
  const samples = ['{"body": "größe"}', 'Here:\n```json\n{"body": "a\\nb"}\n```\nDone.'];
  const codes = await fuzz(samples, (bytes) => {
    const { body } = parseOutput(z.object({ body: z.string() }), String(bytes), (text) => text);
    expect(body.isWellFormed()).toBe(true);
  });
  expect(codes).toEqual(["INVALID_OUTPUT"]);
});
