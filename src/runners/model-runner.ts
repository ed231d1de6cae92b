import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  APICallError,
  defaultSettingsMiddleware,
  RetryError,
  streamText,
  wrapLanguageModel,
} from "ai";
import * as z from "zod";
import { CountersignError, fail } from "../base/errors.ts";
import { fetchOutside } from "../base/fetch.ts";
import { limits } from "../base/limits.ts";
import type { ModelDeclaration } from "./declaration.ts";
import { type Exchange, tooLong } from "./exchange.ts";
import { promptOf, type RunRequest } from "./request.ts";

/** Only for a request that was rejected. An answer that has begun is never asked for again. */
const RETRIES = 2;

// The SDK would print them on standard output, which belongs to the command's result.
globalThis.AI_SDK_LOG_WARNINGS = false;

export async function askModel(
  runner: ModelDeclaration,
  apiKey: string | undefined,
  { request, signal, progress, reply }: Exchange,
): Promise<void> {
  progress(`Waiting for ${runner.model}`);
  const { system, prompt } = promptOf(request);
  const { fullStream } = streamText({
    model: modelFor(runner, apiKey, request),
    system,
    prompt,
    maxOutputTokens: runner.maxOutputTokens,
    maxRetries: RETRIES,
    abortSignal: signal,
    // Strict mode rejects any schema that has an optional field.
    providerOptions: { endpoint: { strictJsonSchema: false } },
    onError: () => {},
  });
  try {
    for await (const part of fullStream) {
      if (part.type === "error") throw part.error;
      if (part.type === "reasoning-start") progress(`${runner.model} is thinking`);
      if (part.type === "text-delta") {
        reply.text += part.text;
        if (reply.text.length > limits.inputBytes) throw tooLong();
        progress(`${runner.model} has written ${roughly(reply.text.length)} characters`);
      }
      if (part.type === "finish") {
        const { inputTokens, outputTokens } = part.totalUsage;
        reply.usage = { inputTokens, outputTokens };
        requireWholeInput(system + prompt, inputTokens);
        return requireComplete(part.finishReason, part.rawFinishReason);
      }
    }
    requireComplete("other", undefined);
  } catch (error) {
    throw error instanceof CountersignError ? error : explainFailure(runner, error);
  }
}

function modelFor(runner: ModelDeclaration, apiKey: string | undefined, request: RunRequest) {
  const connection = { baseURL: runner.url, apiKey, fetch: post as typeof fetch };
  const isAnthropic = runner.kind === "anthropic";
  const provider = isAnthropic
    ? createAnthropic({ ...connection, apiKey: apiKey ?? "" })
    : createOpenAICompatible({
        ...connection,
        name: "endpoint",
        includeUsage: true,
        supportsStructuredOutputs: true,
      });
  const model = provider.languageModel(runner.model);
  // Anthropic closes every object, so free-form fields could only come back empty.
  if (isAnthropic && hasFreeFormField(request.outputSchema)) return model;
  // Not `Output.object`, which parses the whole answer again at every token.
  const settings = { responseFormat: { type: "json", schema: request.outputSchema } } as const;
  return wrapLanguageModel({ model, middleware: defaultSettingsMiddleware({ settings }) });
}

/** OpenAI's reasoning models refuse `max_tokens`, the only name that Ollama knows for the limit. */
async function post(url: string, init: RequestInit & { body: string }): Promise<Response> {
  // A redirect could carry the input, and the key, to a host that nobody declared.
  const send = (body: string) => fetchOutside(url, { ...init, body, redirect: "manual" });
  const response = await send(init.body);
  if (response.status !== 400) return response;
  const { max_tokens: limit, ...rest } = JSON.parse(init.body);
  const isRenamed = limit && (await response.clone().text()).includes("max_completion_tokens");
  return isRenamed ? send(JSON.stringify({ ...rest, max_completion_tokens: limit })) : response;
}

/** Whether the schema takes keys of any name, or a value of any type, somewhere. */
function hasFreeFormField(schema: unknown): boolean {
  return /"additionalProperties":(\{|true)|:\{\}/.test(JSON.stringify(schema));
}

/** To the nearest power of two below, so that a long answer makes few lines of progress. */
function roughly(count: number): string {
  return `${(2 ** Math.floor(Math.log2(count || 1))).toLocaleString("en")}+`;
}

function requireComplete(reason: string, raw: string | undefined): void {
  if (reason === "length") {
    fail(
      "MODEL_FAILED",
      "The model reached its limit of output tokens before the answer was complete.",
      "Give it less to write, or add the runner again with a higher --max-output-tokens.",
    );
  }
  if (reason === "content-filter") {
    fail(
      "MODEL_FAILED",
      "The model declined to answer.",
      "Reword the request, or try another runner.",
    );
  }
  if (raw === undefined) throw new Error("the answer broke off before its end");
}

function explainFailure({ url, keyVariable }: ModelDeclaration, thrown: unknown) {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const status = (APICallError.isInstance(error) && error.statusCode) || 0;
  const cause = z.object({ message: z.string() }).safeParse(error).data?.message ?? String(error);
  const tries = RetryError.isInstance(thrown) ? `, after ${thrown.errors.length} tries` : "";
  const what = status >= 300 ? `answered ${status}` : "failed";
  let hint = "Nothing was proposed. Check that it is up, then run it again.";
  if (status >= 300 && status < 500) hint = "Check the runner's --url and --model.";
  if (status === 404) hint = "Check the runner's --model, and its --url: most end in /v1.";
  if (status === 429) hint = "It is limiting requests. Wait a little, then run it again.";
  if (status === 401 || status === 403) {
    hint = keyVariable
      ? `Check the key in ${keyVariable}.`
      : "Add the runner again with --key-env.";
  }
  return new CountersignError("MODEL_FAILED", `${url} ${what}${tries}: ${cause}`, hint);
}

/** Tokenizers seldom join two of these: a word, a short number, punctuation, two ideographs. */
const PIECE = /\p{Ideographic}{1,2}|\p{L}{1,12}|\p{N}{1,3}|[^\s\p{L}\p{N}]+/gu;
/** How far below the estimate an honest count may fall. */
const LEAST_SHARE = 0.75;
const SLACK_TOKENS = 500;

/** Ollama drops the start of a prompt that is too long. Only its count of tokens shows that. */
function requireWholeInput(sent: string, reported: number | undefined): void {
  const atLeast = Math.min(sent.match(PIECE)?.length ?? 0, Math.floor(Buffer.byteLength(sent) / 4));
  if (!reported || reported >= Math.min(atLeast * LEAST_SHARE, atLeast - SLACK_TOKENS)) return;
  fail(
    "MODEL_FAILED",
    `The model read only ${reported} tokens of about ${atLeast}, so part of its input was dropped.`,
    "Nothing was proposed. Give it less to read, or a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH).",
  );
}
