import { Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import * as z from "zod";
import { CountersignError, fail, hasCode, messageOf } from "../../base/errors.ts";
import { formatBytes, limits } from "../../base/limits.ts";
import type { Call } from "../../store/workspace/operation.ts";

const BATCH_BYTES = 1024 * 1024;
const MOST_FAULTS = 10;
const NEWLINE = 0x0a;

export interface Located {
  /** Where the record starts. */
  line: number;
  value: unknown;
}

/** Why the reading stopped. Every record before it has been given. */
export interface Fault {
  line: number;
  error: CountersignError;
}

/**
 * The records of an object, an array or JSON Lines, in batches of what has arrived so far: a file
 * shares each commit among many, and a slow pipe is never kept waiting for a batch to fill.
 */
export async function* readRecords(
  body: Call["body"],
): AsyncGenerator<{ records: Located[]; fault?: Fault }> {
  const reader = new RecordReader();
  try {
    for await (const chunk of body) {
      for (let start = 0; start < chunk.length; start += BATCH_BYTES) {
        reader.write(chunk.subarray(start, start + BATCH_BYTES));
        if (reader.records.length > 0) yield { records: reader.records.splice(0) };
      }
    }
    reader.end();
    yield { records: reader.records };
  } catch (error) {
    yield { records: reader.records, fault: reader.explain(error) };
  }
}

/** Names each field at fault. `where` goes before that. */
export function parseValue<Value>(schema: z.ZodType<Value>, value: unknown, where = ""): Value {
  // Options slow every parse, so they wait for a failure.
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { error = parsed.error } = schema.safeParse(value, {
    error: ({ input }) => (input === undefined ? "is missing" : undefined),
  });
  const faults = error.issues
    .slice(0, MOST_FAULTS)
    .map(({ path, message }) => `${z.core.toDotPath(path) || "the record"}: ${message}`);
  return fail("INVALID_INPUT", `${where}${faults.join("; ")}.`, "Nothing was stored. Correct it.");
}

class RecordReader extends Tokenizer {
  readonly records: Located[] = [];
  #line = 1;
  #recordLine: number | undefined;
  #recordBytes = 0;
  #depth = 0;
  #isList = false;
  #parser = new TokenParser();

  constructor() {
    super();
    // The tokenizer decodes a string in pieces, and would drop a U+FEFF that starts one.
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    Object.assign(Reflect.get(this, "bufferedString"), { decoder });
  }

  /** A line at a time, since the tokenizer counts none. */
  override write(bytes: Uint8Array): void {
    for (let start = 0; start < bytes.length; ) {
      const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
      this.#count(end - start);
      super.write(bytes.subarray(start, end));
      if (bytes[end - 1] === NEWLINE) this.#line++;
      start = end;
    }
  }

  override end(): void {
    if (this.#depth === 0) return super.end();
    fail("INVALID_INPUT", "The JSON ends before it is complete.", "See whether it was cut short.");
  }

  override onToken(parsed: Parameters<TokenParser["write"]>[0]): void {
    const { token } = parsed;
    if (this.#depth === 0) this.#startDocument(token === TokenType.LEFT_BRACKET);
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) {
      if (this.#depth === Number(this.#isList)) this.#recordLine = this.#line;
      if (++this.#depth > limits.jsonDepth + Number(this.#isList)) refuseDepth();
    } else if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) this.#depth--;
    this.#parser.write(parsed);
  }

  /** Two long ids that round to one number would pass for the same value. */
  protected override parseNumber(text: string): number {
    const number = Number(text);
    if (!/^-?\d{16,}$/.test(text) || String(number) === text) return number;
    const message = `The number ${text.slice(0, 40)} is too long to be kept exactly.`;
    return fail("INVALID_INPUT", message, "Put it in quotes.");
  }

  explain(cause: unknown): Fault {
    const line = this.#recordLine ?? this.#line;
    if (cause instanceof CountersignError) return { line, error: cause };
    const invalid = (message: string, hint: string) => ({
      line,
      error: new CountersignError("INVALID_INPUT", message, hint, { cause }),
    });
    if (hasCode(cause, "ERR_ENCODING_INVALID_ENCODED_DATA")) {
      return invalid("The text is not UTF-8.", "Save it as UTF-8.");
    }
    const [found] = /^Unexpected (".*?"|\w+( \(".{1,40}?"\))?)/s.exec(messageOf(cause)) ?? [];
    if (!found) return invalid(`It cannot be read: ${messageOf(cause)}.`, "Mend that.");
    return invalid(
      `This is not JSON. ${found.replace(/\w+ \((.*)\)/s, "$1")} on line ${this.#line}.`,
      "Give one object, an array of them or one on each line, as UTF-8.",
    );
  }

  #startDocument(isList: boolean): void {
    this.#isList = isList;
    this.#parser = new TokenParser({ paths: [isList ? "$.*" : "$"], keepStack: false });
    this.#parser.onValue = ({ value }) => {
      this.records.push({ line: this.#recordLine ?? this.#line, value });
      this.#recordLine = undefined;
      this.#recordBytes = 0;
    };
  }

  #count(bytes: number): void {
    this.#recordBytes += bytes;
    if (this.#recordBytes <= limits.inputBytes) return;
    const message = `The record is over the limit of ${formatBytes(limits.inputBytes)}.`;
    fail("LIMIT_EXCEEDED", message, "Shorten it, or split it into parts.");
  }
}

function refuseDepth(): never {
  const message = `JSON is nested deeper than the limit of ${limits.jsonDepth}.`;
  return fail("LIMIT_EXCEEDED", message, "Flatten it.");
}
