import type { Stage } from "./stage.ts";

const PLAN = `---
owner: payments
status: draft
---

# Failover runbook

The gateway fails over every night at about 02:00 UTC. For up to ten seconds it answers \`503\`.

## When charges fail

1. Check the gateway's status page.
2. Log the whole order, so that support can find it.
3. Wait a minute, then charge the card again by hand.

## Who to tell

Write to the support channel if more than five orders have failed.
`;

const REWORDED = PLAN.replace("Log the whole order,", "Log the order's id, never the order,")
  .replace("status: draft", "status: in review")
  .replace(
    "if more than five orders have failed.",
    "as soon as three orders have failed, and page whoever is on call after ten.\n\n" +
      "## Afterwards\n\nCompare the gateway's receipts with the orders, to find any **double charge**.",
  );

const REFUNDS = `# Refund part of an order

Support can only refund a whole order. Let them name an amount.

\`\`\`mermaid
flowchart LR
  ask[Amount] --> left{Within what is left?}
  left -- yes --> gateway[POST /refunds]
  left -- no --> refuse[Refuse]
\`\`\`

1. Keep the sum of an order's refunds.
2. Send each refund with an idempotency key.
`;

/** A runbook that starts from a decision, with a rejected run and an edit that waits, and a plan. */
export async function stageDocuments({ person, agent, as }: Stage): Promise<void> {
  const { events } = await person("log", { type: "decision.made" });
  const cause = events.find(({ headline }) => /^rejected/i.test(headline))?.id;
  const evidence = cause ? [cause] : [];
  const title = "Failover runbook";
  const draft = await person("doc.new", { title, body: PLAN.split("\n## Who")[0], from: cause });
  const document = draft.documentId;
  const saved = await person("doc.save", { document, base: draft.versionId, body: PLAN });

  const instruction = "Say what to log during a failover";
  const { revisionId } = await person("doc.run", { document, instruction, context: evidence });
  if (revisionId) {
    const message = "Change the steps themselves. Nobody reads a note at the end at 02:00.";
    await person("decide", { revision: revisionId, value: "rejected", message });
  }

  const { proposalId } = await as("agent:scribe")("doc.propose", {
    document,
    base: saved.versionId,
    body: REWORDED,
    summary: "Keep card tokens out of the runbook's logs",
    description: "Step 2 told people to log what an earlier review ruled out.",
    evidence,
  });
  await person("comment", { proposal: proposalId, line: 18, message: "Where is three from?" });
  await agent("doc.proposeNew", { name: "refunds", body: REFUNDS });
}
