import { EventEmitter, once } from "node:events";
import { fail } from "../../base/errors.ts";
import type { PasskeyPrompt } from "../../store/workspace/trust.ts";
import { TOUCH_MS } from "../../trust/passkeys/touch.ts";

interface Flight {
  outcome: Promise<unknown>;
  /** `ask` carries WebAuthn's options, and `answer` the browser's credential or nothing. */
  touches: EventEmitter;
  isAbandoned?: true;
}

/**
 * The writes under way, by actor and request id. One that needs a passkey answers 202 and waits,
 * so that the events which are signed are the very ones that it commits.
 */
export class Flights {
  readonly #flights = new Map<string, Flight>();

  constructor(closing: AbortSignal) {
    closing.addEventListener("abort", () => this.#flights.forEach(abandon));
  }

  start(name: string, run: (ask: PasskeyPrompt["ask"]) => Promise<unknown>): Promise<Response> {
    const touches = new EventEmitter();
    const outcome = run(async (options) => {
      if (flight.isAbandoned) return undefined;
      const answered = once(touches, "answer");
      const timer = setTimeout(abandon, TOUCH_MS, flight);
      touches.emit("ask", options);
      const [credential] = await answered;
      clearTimeout(timer);
      return credential;
    }).finally(() => this.#flights.get(name) === flight && this.#flights.delete(name));
    const flight: Flight = { outcome, touches };
    abandon(this.#flights.get(name));
    this.#flights.set(name, flight);
    return nextAnswer(flight);
  }

  resume(name: string, credential: unknown): Promise<Response> {
    const flight = this.#flights.get(name);
    if (!flight?.touches.emit("answer", credential))
      fail("CANCELLED", "That request has stopped waiting for a passkey.", "Send it again.");
    return nextAnswer(flight);
  }

  /** For a client that has lost track of its request, and so will bring no touch. */
  async end(name: string): Promise<void> {
    const flight = this.#flights.get(name);
    abandon(flight);
    await Promise.allSettled([flight?.outcome]);
  }
}

function nextAnswer({ outcome, touches }: Flight): Promise<Response> {
  return Promise.race([
    outcome.then((result) => Response.json(result)),
    once(touches, "ask").then(([options]) => Response.json({ options }, { status: 202 })),
  ]);
}

function abandon(flight: Flight | undefined): void {
  if (!flight) return;
  flight.isAbandoned = true;
  flight.touches.emit("answer");
}
