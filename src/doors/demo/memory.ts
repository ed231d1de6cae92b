import type { Stage } from "./stage.ts";

const refunds = (days: number) => `const DAY_MS = 24 * 60 * 60 * 1000;

export function isRefundable(order, now = Date.now()) {
  return order.paid && now - order.paidAt <= ${days} * DAY_MS;
}
`;

const RULES = `# Conventions

- Keep every amount in whole cents, never in a float.
- Run \`node --test\` before you propose a change.
`;

/** Facts that hold, one whose code has changed, one that resembles another, and a file's rules. */
export async function stageMemory(stage: Stage): Promise<void> {
  const { agent, person } = stage;
  const commitRefunds = async (days: number, message: string) => {
    await stage.write({ "src/refund.js": refunds(days) });
    await stage.commit(message);
  };
  await stage.write({ "AGENTS.md": RULES });
  await commitRefunds(30, "Limit refunds to 30 days");
  for (const fact of [
    { text: "Every gateway call goes through post()", cite: ["src/gateway.js:7-14"] },
    { text: "An order can be refunded for 30 days", cite: ["src/refund.js:3-5"] },
    { text: "Never log a card number, even in part", paths: ["src"] },
  ]) {
    const { revisionId } = await agent("remember", fact);
    await person("decide", { revision: revisionId, value: "accepted" });
  }
  await commitRefunds(14, "Shorten the refund window");
  await agent("remember", {
    text: "Gateway calls go through post(), which reads the address from GATEWAY_URL",
    cite: ["src/gateway.js:7-8"],
  });
  await agent("fact.import", { paths: ["AGENTS.md"] });
}
