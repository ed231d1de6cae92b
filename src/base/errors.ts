/** A refusal or failure that a caller can act on: what happened, and the way out. */
export class CountersignError extends Error {
  override name = "CountersignError";
  readonly code: Uppercase<string>;
  readonly hint: string;

  constructor(code: Uppercase<string>, message: string, hint: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.hint = hint;
  }

  toJSON(): { code: string; message: string; hint: string } {
    return { code: this.code, message: this.message, hint: this.hint };
  }
}

export function fail(code: Uppercase<string>, message: string, hint: string): never {
  throw new CountersignError(code, message, hint);
}

/** Works for our own errors and for Node's system errors alike. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What every door reports, whatever was thrown. */
export function explain(error: unknown): CountersignError {
  if (error instanceof CountersignError) return error;
  return new CountersignError(
    "INTERNAL",
    messageOf(error),
    "Run `countersign verify` to check the store, and report this if it repeats.",
    { cause: error },
  );
}

/** Nothing, where `work` fails with one of the codes. */
export async function unless<T>(codes: string[], work: T | Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}

/** Nothing for an item whose content is gone or whose kind is unknown, so that a list can skip it. */
export function unlessUnavailable<T>(reading: T | Promise<T>): Promise<T | undefined> {
  return unless(["CONTENT_UNAVAILABLE", "NEWER_FORMAT"], reading);
}

/** Nothing, where there is no such file or folder. */
export function unlessAbsent<T>(reading: Promise<T>): Promise<T | undefined> {
  return unless(["ENOENT", "ENOTDIR"], reading);
}
