import { visit } from "jsonc-parser";
import * as z from "zod";
import { CountersignError, fail, hasCode, messageOf } from "../../base/errors.ts";
import { formatBytes, limits } from "../../base/limits.ts";
import { streamDecoder } from "../../base/text.ts";
import type { Call } from "../../store/workspace/workspace.ts";

const BATCH_BYTES = 1024 * 1024;
const MOST_FAULTS = 10;
const NEWLINE = 0x0a;
const OTHER_VALUE = /^(["[\d-]|(true|false|null)\b)/;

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
  // Parse options are slow, so they are passed only to explain a failure.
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

type Place = "outside" | "listStart" | "afterItem" | "afterComma";

/** What may come between records, and where it leads. */
const BETWEEN: Record<Place, Record<string, Place>> = {
  outside: { "{": "outside", "[": "listStart" },
  listStart: { "{": "afterItem", "]": "outside" },
  afterItem: { ",": "afterComma", "]": "outside" },
  afterComma: { "{": "afterItem" },
};

/** Finds where each record starts and ends, and leaves the rest to `JSON.parse`. */
class RecordReader {
  readonly records: Located[] = [];
  readonly #decode = streamDecoder({ fatal: true });
  #line = 1;
  #place: Place = "outside";
  #record: { line: number; text: string } | undefined;
  #recordBytes = 0;
  #depth = 0;
  #inString = false;
  #previous = "";

  /** A line at a time, so that a fault in the encoding has its line. */
  write(bytes: Uint8Array): void {
    for (let start = 0; start < bytes.length; ) {
      const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
      this.#recordBytes += end - start;
      if (this.#recordBytes > limits.inputBytes) refuseSize();
      this.#scan(this.#decode(bytes.subarray(start, end)));
      if (bytes[end - 1] === NEWLINE) this.#line++;
      start = end;
    }
  }

  end(): void {
    if (!this.#record && this.#place === "outside" && !this.#decode()) return;
    fail("INVALID_INPUT", "The JSON ends before it is complete.", "See whether it was cut short.");
  }

  explain(cause: unknown): Fault {
    const { line, text } = this.#record ?? { line: this.#line, text: "" };
    const { offset, length } = firstErrorIn(text);
    // A record that lacks its end takes in those after it, and may run into a limit first.
    if (cause instanceof SyntaxError || offset + length < text.length) {
      const below = text.slice(0, offset).split("\n").length - 1;
      return { line, error: unexpected(text.charAt(offset), line + below) };
    }
    if (cause instanceof CountersignError) return { line, error: cause };
    const [message, hint] = hasCode(cause, "ERR_ENCODING_INVALID_ENCODED_DATA")
      ? ["The text is not UTF-8.", "Save it as UTF-8."]
      : [`It cannot be read: ${messageOf(cause)}.`, "Mend that."];
    return { line, error: new CountersignError("INVALID_INPUT", message, hint, { cause }) };
  }

  #scan(text: string): void {
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const char = text.charAt(at);
      if (!this.#inString && " \t\r\n".includes(char)) continue;
      if (!this.#record) {
        const place = BETWEEN[this.#place][char];
        if (!place) this.#refuse(text.slice(at));
        this.#place = place;
        if (char !== "{") continue;
        this.#record = { line: this.#line, text: "" };
        start = at;
      }
      if (!this.#endsRecord(char)) continue;
      this.#record.text += text.slice(start, at + 1);
      this.records.push({ line: this.#record.line, value: parseExactly(this.#record.text) });
      this.#record = undefined;
      this.#recordBytes = 0;
    }
    if (this.#record) this.#record.text += text.slice(start);
  }

  #refuse(rest: string): never {
    if (this.#place === "afterItem" || !OTHER_VALUE.test(rest))
      throw unexpected(rest.charAt(0), this.#line);
    fail("INVALID_INPUT", "the record: must be an object.", "Nothing was stored. Correct it.");
  }

  /** Also true where a line was plainly cut short, so that a pipe is refused without delay. */
  #endsRecord(char: string): boolean {
    const previous = this.#previous;
    const isEscaped = previous === "\\";
    this.#previous = isEscaped ? "" : char;
    if (char === '"' && !isEscaped) this.#inString = !this.#inString;
    if (this.#inString) return char === "\n";
    if (char === "}" || char === "]") return --this.#depth === 0;
    if (char !== "{" && char !== "[") return false;
    if (++this.#depth > limits.jsonDepth) refuseDepth();
    return this.#depth > 1 && !":,[".includes(previous);
  }
}

/** Two long ids that round to one number would pass for the same value. */
function parseExactly(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!/[:,[]\s*-?\d{16}/.test(text)) return value;
  visit(text, {
    onLiteralValue(literal, offset, length) {
      const written = text.slice(offset, offset + length);
      if (!/^-?\d{16,}$/.test(written) || String(literal) === written) return;
      const message = `The number ${written.slice(0, 40)} is too long to be kept exactly.`;
      fail("INVALID_INPUT", message, "Put it in quotes.");
    },
  });
  return value;
}

function firstErrorIn(text: string) {
  let first: { offset: number; length: number } | undefined;
  const onError = (_: unknown, offset: number, length: number) => (first ??= { offset, length });
  visit(text, { onError }, { disallowComments: true });
  return first ?? { offset: text.length, length: 0 };
}

function unexpected(char: string, line: number): CountersignError {
  return new CountersignError(
    "INVALID_INPUT",
    `This is not JSON. Unexpected ${JSON.stringify(char)} on line ${line}.`,
    "Give one object, an array of them or one on each line, as UTF-8.",
  );
}

function refuseSize(): never {
  const message = `The record is over the limit of ${formatBytes(limits.inputBytes)}.`;
  return fail("LIMIT_EXCEEDED", message, "Shorten it, or split it into parts.");
}

function refuseDepth(): never {
  const message = `JSON is nested deeper than the limit of ${limits.jsonDepth}.`;
  return fail("LIMIT_EXCEEDED", message, "Flatten it.");
}
