import { setImmediate as nextTurn } from "node:timers/promises";
import { CountersignError } from "../../base/errors.ts";
import type { Batch } from "./port.ts";

const LOOKUPS_AT_ONCE = 1_000;
const COMMIT_BYTES = 32 * 1024 * 1024;

interface Waiter<Request, Answer> {
  request: Request;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** How much one round trip carries. A heavier request travels alone. */
interface Load<Request> {
  weigh: (request: Request) => number;
  most: number;
}

const UNLIMITED = { weigh: () => 0, most: 0 };

/** Requests that are made at once, or while a round trip is under way, share the next one. */
export class Batcher<Request, Answer> {
  readonly #send: (requests: Request[]) => Promise<Answer[]>;
  readonly #load: Load<Request>;
  #waiting: Waiter<Request, Answer>[] = [];
  #draining: Promise<void> | undefined;

  /** `send` answers in the order of its requests. */
  constructor(send: (requests: Request[]) => Promise<Answer[]>, load: Load<Request> = UNLIMITED) {
    this.#send = send;
    this.#load = load;
  }

  submit(request: Request): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ request, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await nextTurn();
      await this.#serve(this.#nextGroup());
    }
    this.#draining = undefined;
  }

  #nextGroup(): Waiter<Request, Answer>[] {
    const { weigh, most } = this.#load;
    let weight = 0;
    const tooMany = this.#waiting.findIndex(({ request }) => (weight += weigh(request)) > most);
    return this.#waiting.splice(0, tooMany === -1 ? Infinity : Math.max(tooMany, 1));
  }

  async #serve(group: Waiter<Request, Answer>[]): Promise<void> {
    try {
      const answers = await this.#send(group.map(({ request }) => request));
      for (const [index, answer] of answers.entries()) group[index]?.resolve(answer);
    } catch (error) {
      // A fault in one request must not fail its neighbours; a fault of the store fails them all.
      for (const waiter of group) {
        if (error instanceof CountersignError || group.length === 1) waiter.reject(error);
        else await this.#serve([waiter]);
      }
    }
  }
}

/** Finds the first row with a given `field`. Lookups that are made at once share one query. */
export function lookup<Field extends string, Row extends Record<Field, string>>(
  field: Field,
  select: (values: string[]) => Promise<Row[]>,
): (value: string) => Promise<Row | undefined> {
  const lookups = new Batcher(
    async (values: string[]) => {
      const rows = (await select(values)).toReversed();
      const found = new Map<string, Row>(rows.map((row) => [row[field], row]));
      return values.map((value) => found.get(value));
    },
    { weigh: () => 1, most: LOOKUPS_AT_ONCE },
  );
  return (value) => lookups.submit(value);
}

/** For an engine that commits several batches at once, and gives each its own outcome. */
export function sharedCommits<Outcome>(commit: (batches: Batch[]) => Promise<Outcome[]>) {
  const weigh = ({ entries, contents = [] }: Batch) =>
    entries.reduce((sum, { body }) => sum + body.length, 0) +
    contents.reduce((sum, { bytes }) => sum + bytes.length, 0);
  return new Batcher(commit, { weigh, most: COMMIT_BYTES });
}
