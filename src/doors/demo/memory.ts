import type { Stage } from "./stage.ts";

const refunds = (days: number) => `const DAY_MS = 24 * 60 * 60 * 1000;

export function isRefundable(order, now = Date.now()) {
  return order.paid && now - order.paidAt <= ${days} * DAY_MS;
}
`;

/** One fact that holds, one whose code has changed, and a new one that resembles the first. */
export async function stageMemory(stage: Stage): Promise<void> {
  const { agent, person, git } = stage;
  const commitRefunds = async (days: number, message: string) => {
    await stage.write({ "src/refund.js": refunds(days) });
    await git("add", "src/refund.js");
    await git("commit", "--message", message, "--", "src/refund.js");
  };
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
}
