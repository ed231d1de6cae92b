import pg from "pg";
import type { Address } from "./address.ts";
import { CHANNEL } from "./write-functions.ts";

// Notifications are lost while the listener is away, and some poolers never pass them on.
const POLL_MS = 2_000;

/** Wakes waiting readers when any process commits. It connects once somebody waits. */
export class Notifications {
  readonly #address: Address;
  readonly #waiters = new Set<() => Promise<void>>();
  #listener: pg.Client | undefined;
  #isClosed = false;

  constructor(address: Address) {
    this.#address = address;
  }

  /** Resolves when `hasHappened` says so, which it is asked now and at every hint, or on abort. */
  until(hasHappened: () => Promise<boolean>, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearInterval(poll);
        this.#waiters.delete(check);
        signal.removeEventListener("abort", finish);
        resolve();
      };
      const check = async () => {
        if (signal.aborted || this.#isClosed) return finish();
        this.#listen();
        if (await hasHappened()) finish();
      };
      const poll = setInterval(check, POLL_MS);
      this.#waiters.add(check);
      signal.addEventListener("abort", finish);
      void check();
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#wakeAll();
    await this.#listener?.end();
  }

  /** A listener that fails is forgotten, and the next poll starts another. */
  #listen(): void {
    if (this.#listener) return;
    const listener = new pg.Client(this.#address.config);
    const forget = () => {
      if (this.#listener === listener) this.#listener = undefined;
      return listener.end();
    };
    this.#listener = listener;
    listener.on("error", forget).on("notification", () => this.#wakeAll());
    listener
      .connect()
      .then(() => listener.query(`LISTEN ${CHANNEL}`))
      .then(() => this.#wakeAll(), forget);
  }

  #wakeAll(): void {
    for (const check of this.#waiters) void check();
  }
}
