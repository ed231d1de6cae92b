import { fail } from "../base/errors.ts";

/** Tokenizers seldom join two of these: a word, a short number, punctuation, two ideographs. */
const PIECE = /\p{Ideographic}{1,2}|\p{L}{1,12}|\p{N}{1,3}|[^\s\p{L}\p{N}]+/gu;
/** How far below the estimate an honest count may fall. */
const LEAST_SHARE = 0.75;
const SLACK_TOKENS = 500;

/** Ollama drops the start of a prompt that is too long. Only its count of tokens shows that. */
export function requireWholeInput(sent: string, reported: number | undefined): void {
  const atLeast = Math.min(sent.match(PIECE)?.length ?? 0, Math.floor(Buffer.byteLength(sent) / 4));
  if (!reported || reported >= Math.min(atLeast * LEAST_SHARE, atLeast - SLACK_TOKENS)) return;
  fail(
    "MODEL_FAILED",
    `The model read only ${reported} tokens of about ${atLeast}, so part of its input was dropped.`,
    "Nothing was proposed. Give it less to read, or a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH).",
  );
}
