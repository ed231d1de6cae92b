import { fail } from "../base/errors.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import { forModel } from "../trust/secrets/for-model.ts";
import { requireNoSecrets } from "../trust/secrets/guard.ts";
import { type Declaration, isRemote, type ModelDeclaration } from "./declaration.ts";
import type { Exchange } from "./exchange.ts";
import { askProcess } from "./process-runner.ts";
import { askCommand } from "./program.ts";
import type { RunRequest, Task } from "./request.ts";

export type Send = (exchange: Omit<Exchange, "request">) => Promise<void>;

/**
 * The only way to a runner. Whatever must hold before a request may go is checked here, before
 * anything is stored or sent; `send` sends the very request that is returned with it.
 */
export async function prepareSend(
  workspace: Workspace,
  runner: Declaration,
  task: Task,
  given: RunRequest,
): Promise<{ request: RunRequest; send: Send }> {
  if (isRemote(runner)) {
    const texts = given.parts.flatMap(({ role, title, text }) => [
      { name: `${role}'s title`, text: title ?? "" },
      { name: role, text },
    ]);
    await requireNoSecrets(workspace, `Runner ${runner.name}`, { texts });
  }
  const request = { ...given, parts: await forModel(workspace, given.parts) };
  return { request, send: await senderOf(runner, task, request) };
}

async function senderOf(runner: Declaration, task: Task, request: RunRequest): Promise<Send> {
  switch (runner.kind) {
    case "fixture":
      return async ({ reply }) => {
        reply.text = JSON.stringify((await task.fixture()) ?? null);
      };
    case "process":
      return (exchange) => askProcess(runner, { ...exchange, request });
    case "command":
      return (exchange) => askCommand(runner, { ...exchange, request });
    case "anthropic":
    case "openai-compatible": {
      const key = keyOf(runner);
      const { askModel } = await import("./model-runner.ts");
      return (exchange) => askModel(runner, key, { ...exchange, request });
    }
  }
}

function keyOf({ name, keyVariable }: ModelDeclaration): string | undefined {
  if (!keyVariable) return undefined;
  return (
    process.env[keyVariable]?.trim() ||
    fail(
      "KEY_MISSING",
      `Runner ${name} takes its key from ${keyVariable}, which is not set.`,
      "Nothing was sent. Set it where Countersign starts; a running workbench needs a restart.",
    )
  );
}
