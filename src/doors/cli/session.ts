import { once } from "node:events";
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import type * as z from "zod";
import { CountersignError, fail, messageOf } from "../../base/errors.ts";
import { markHidden } from "../../base/hidden.ts";
import { limits, readUpTo } from "../../base/limits.ts";
import { asJson, type Lines, printable, printableCopy } from "../../base/terminal.ts";
import { decodeText } from "../../base/text.ts";
import { LOCALHOST } from "../../store/ledger/passkey.ts";
import { type Acting, isPerson } from "../../store/workspace/actor.ts";
import type { Session } from "../../store/workspace/command.ts";
import { findKind } from "../../store/workspace/feature.ts";
import type { Exactly } from "../../store/workspace/input.ts";
import { invoke } from "../../store/workspace/operation.ts";
import type { Caller, Operation } from "../../store/workspace/workspace.ts";
import { isPersonActing, whoIsActing } from "../../trust/identity.ts";
import { type Following, following } from "../operations/following.ts";

const ANYONE = { actor: "agent:anyone" };
const CLEAR_LINE = "\r\x1b[K";

/** One run of the program: its flags, its store once a command asks for it, and its output. */
export class ProcessSession implements Session {
  flags: Session["flags"] = {};
  readonly #closing: (() => Promise<unknown>)[] = [];
  #store: Following | undefined;
  #acting: Promise<Acting> | undefined;
  #showsProgress = false;
  /** Such a command prints no stored text, and must answer where the views cannot be read. */
  #maintainsViews = false;
  readonly #stop = new AbortController();

  get cwd(): string {
    return resolve(this.flags.C ?? ".");
  }

  caller(): Promise<Caller> {
    this.#acting ??= whoIsActing(this.cwd);
    return this.#callerAs(this.#acting);
  }

  async run<Input extends z.ZodObject, Output extends z.ZodType, Given extends z.input<Input>>(
    operation: Operation<string, Input, Output>,
    input: Exactly<z.input<Input>, Given>,
  ): Promise<z.output<Output>> {
    // Finding out who calls can take a git process, which is a twentieth of a quick command.
    let caller = await (operation.anonymous ? this.#callerAs(ANYONE) : this.caller());
    if (operation.access === "write" && !isPerson(caller.actor))
      caller = await (await import("../../agents/hooks/conversation.ts")).inConversation(caller);
    this.#maintainsViews = Boolean(operation.maintainsViews);
    const result = await invoke<Input, Output, Given>(operation, caller, input);
    this.#clearProgress();
    return result;
  }

  async stepsOf(kind: string) {
    return (await findKind((await this.#callerAs(ANYONE)).workspace, kind))?.steps;
  }

  async print<Result>(result: Result, render: (result: Result) => Lines): Promise<void> {
    this.#write((await this.#redacted(result)) ?? result, render);
  }

  #write<Result>(result: Result, render: (result: Result) => Lines): void {
    const lines = this.flags.json ? [asJson(result)] : render(printableCopy(result));
    this.#clearProgress();
    process.stdout.write(
      lines.map((line) => (typeof line === "string" ? `${line}\n` : "")).join(""),
    );
  }

  async printExact<Result>(
    exact: Buffer | string,
    result: Result,
    render: (result: Result) => Lines,
  ) {
    // A patch or a file with a mark in the secret's place must not be applied, so it is no output.
    const readable = await this.#redacted(exact.toString());
    if (readable !== undefined) {
      this.note(readable);
      fail(
        "SECRET_FOUND",
        "This holds what looks like a secret, so an agent gets it only redacted, on standard error.",
        "`countersign land` and `doc export` write the exact text. A person can print it, or clear a false finding with `countersign secrets override`.",
      );
    }
    if (this.flags.json || process.stdout.isTTY) return this.print(result, render);
    process.stdout.write(exact);
    for (const [index, line] of exact.toString().split("\n").entries()) {
      if (markHidden(line) !== line) this.note(`Line ${index + 1} has hidden characters: ${line}`);
    }
  }

  /** Nothing for a person, or where no finding is open. */
  async #redacted<Value>(value: Value): Promise<Value | undefined> {
    if (!this.#store || this.#maintainsViews || isPersonActing()) return undefined;
    const { redacted } = await import("../../trust/secrets/redaction.ts");
    return redacted(await this.#store.current(), value);
  }

  note(line: string, kind?: "progress"): void {
    const { stderr } = process;
    this.#clearProgress();
    this.#showsProgress = kind === "progress" && stderr.isTTY && process.env.TERM !== "dumb";
    if (this.#showsProgress) stderr.write(printable(line).slice(0, (stderr.columns || 80) - 1));
    else stderr.write(`${printable(line)}\n`);
  }

  #clearProgress(): void {
    if (this.#showsProgress) process.stderr.write(CLEAR_LINE);
    this.#showsProgress = false;
  }

  async file(path: string, limit: number = limits.inputBytes): Promise<string> {
    const [stream, name] =
      path === "-"
        ? [process.stdin, "standard input"]
        : [createReadStream(resolve(this.cwd, path)), path];
    try {
      return decodeText(await readUpTo(stream, name, limit));
    } catch (error) {
      if (error instanceof CountersignError) throw error;
      return fail(
        "INVALID_INPUT",
        `${name} cannot be read: ${messageOf(error)}`,
        "Check the path.",
      );
    }
  }

  async confirm(plan: readonly string[], question: string): Promise<void> {
    for (const line of plan) this.note(line);
    if (this.flags.yes) return;
    if (!process.stdin.isTTY) {
      fail(
        "CONFIRMATION_REQUIRED",
        `${question} There is no terminal to ask at.`,
        "Nothing was changed. Run it again with --yes.",
      );
    }
    const { createInterface } = await import("node:readline/promises");
    const prompt = createInterface({ input: process.stdin, output: process.stderr });
    // Ctrl-C and Ctrl-D close the prompt, and mean no.
    const closed = once(prompt, "close").then(() => "");
    const answer = await Promise.race([
      prompt.question(`${question} [y/N] `).catch(() => ""),
      closed,
    ]);
    if (answer === "") process.stderr.write("\n");
    prompt.close();
    if (!/^y(es)?$/i.test(answer.trim())) fail("CANCELLED", "You said no.", "Nothing was changed.");
  }

  untilStopped(): AbortSignal {
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP"])
      process.once(name, () => this.#stop.abort());
    return this.#stop.signal;
  }

  onClose(work: () => Promise<unknown>): void {
    this.#closing.push(work);
  }

  async close(): Promise<void> {
    while (this.#closing.length > 0) await this.#closing.pop()?.();
    const workspace = await this.#store?.close();
    this.#clearProgress();
    const halt = workspace?.views.haltedAt;
    if (halt) {
      this.note(
        `The event at position ${halt.position} is newer than this program, so nothing from there on is shown. Upgrade Countersign.`,
      );
    }
  }

  async #callerAs(who: Acting | Promise<Acting>): Promise<Caller> {
    const { cwd, flags } = this;
    const report = this.note.bind(this);
    this.#store ??= following(cwd, flags.store, report);
    const [acting, workspace] = await Promise.all([who, this.#store.current()]);
    const passkeyPrompt: Caller["passkeyPrompt"] = {
      site: LOCALHOST,
      onlyIfRequired: true,
      ask: async (...asked) => (await import("./present.ts")).askForTouch(this, ...asked),
    };
    const { signal } = this.#stop;
    return { ...acting, workspace, cwd, requestId: flags.key, signal, report, passkeyPrompt };
  }
}
