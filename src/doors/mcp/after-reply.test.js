import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { AGENT } from "../../../test/support/cli.js";
import { connect } from "../../../test/support/mcp.js";
import { openTestStore } from "../../../test/support/store.js";
import { lastSeen } from "../../store/views/loss.ts";
import { createMcpServer } from "./server.ts";

test("a comment and a package are durable at the reply, and folded after it", async () => {
  const { workspace, cwd, agent, person } = await openTestStore();
  const { proposalId: proposal } = await agent("remember", { text: "Money is kept in cents." });
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  const calls = [];
  const reach = { local: true, onCall: (call) => calls.push(call) };
  await createMcpServer({ workspace, cwd, actor: AGENT }, reach).connect(ours);
  const { text } = await connect(theirs);

  for (const [tool, input] of [["comment", { proposal, message: "One" }], ["context"]]) {
    const before = await workspace.ledger.log.head();
    await text(tool, input);
    expect(lastSeen(workspace.db).position).toBe(before);
    expect(await workspace.ledger.log.head()).toBe(before + 1);
    await Promise.all(calls);
    expect(lastSeen(workspace.db).position).toBe(before + 1);
  }

  await text("comment", { proposal, message: "Two" });
  expect((await person("inbox")).items).toMatchObject([{ commentCount: 2 }]);
  await Promise.all(calls);
});
