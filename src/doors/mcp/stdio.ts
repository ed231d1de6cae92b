import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { startWebhook } from "../../agents/webhook/deliver.ts";
import { limits } from "../../base/limits.ts";
import type { Caller } from "../../store/workspace/workspace.ts";
import { createMcpServer } from "./server.ts";

/** Serves until the client closes its end or the caller's signal fires. */
export async function serveOverStdio(callerNow: () => Promise<Caller>): Promise<void> {
  const caller = await callerNow();
  const follow = async () => (await callerNow()).workspace;
  const { stdin, stdout } = process;
  const calls = new Set<Promise<unknown>>();
  const onCall = (call: Promise<unknown>) => {
    calls.add(call);
    void call.then(() => calls.delete(call));
  };
  const transport = new StdioServerTransport(stdin, stdout, { maxBufferSize: limits.inputBytes });
  const connection = serveStdio(() => createMcpServer(caller, { local: true, onCall, follow }), {
    transport,
    onerror: (error) => caller.report?.(error.message),
  });
  const stopWebhook = startWebhook(caller.workspace, caller.report);

  await new Promise<unknown>((resolve) => {
    const onclose = transport.onclose;
    transport.onclose = () => resolve(onclose?.());
    if (caller.signal?.aborted) resolve(undefined);
    caller.signal?.addEventListener("abort", resolve);
  });
  await connection.close();
  await Promise.all([...calls, stopWebhook()]);
  stdin.destroy();
}
