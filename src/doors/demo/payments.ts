/** The files of the demo's small payments service, at each round of its review. */

const charge = (
  imports: string,
  request: string,
) => `import { GatewayError, post } from "./gateway.js";
${imports}
/** Charges an order's card, and returns the gateway's receipt. */
export async function charge(order) {
  if (order.cents <= 0) {
    throw new RangeError(\`Order \${order.id} has nothing to charge\`);
  }

${request}

  if (response.status === 402) {
    return { paid: false, reason: response.body.declineCode };
  }
  if (!response.ok) {
    throw new GatewayError(response.status);
  }
  return { paid: true, receipt: response.body.id };
}
`;

const RETRY_IMPORT = 'import { withRetries } from "./retry.js";\n';

export const before = {
  "README.md": "# Payments\n\nCharges cards through the gateway.\n",
  "package.json": '{\n  "name": "payments",\n  "type": "module"\n}\n',
  "src/gateway.js": `export class GatewayError extends Error {
  constructor(status) {
    super(\`The gateway answered \${status}\`);
  }
}

export async function post(path, body, headers = {}) {
  const response = await fetch(new URL(path, process.env.GATEWAY_URL), {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  return { ok: response.ok, status: response.status, body: await response.json() };
}
`,
  "src/charge.js": charge(
    "",
    '  const response = await post("/charges", { card: order.card, cents: order.cents });',
  ),
};

export const after = {
  "src/charge.js": charge(
    RETRY_IMPORT,
    `  const response = await withRetries(
    () => post("/charges", { card: order.card, cents: order.cents }),
    { attempts: 3 },
  );`,
  ),
  "src/retry.js": `import { setTimeout as sleep } from "node:timers/promises";

const RETRYABLE = new Set([429, 502, 503, 504]);

/** Repeats a request while the gateway is unavailable. A decline is an answer, and is final. */
export async function withRetries(request, { attempts, baseMs = 200, capMs = 4000 }) {
  for (let attempt = 1; ; attempt++) {
    const response = await request();
    if (!RETRYABLE.has(response.status) || attempt === attempts) {
      return response;
    }
    await sleep(Math.random() * Math.min(capMs, baseMs * 2 ** attempt));
  }
}
`,
  "test/retry.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { withRetries } from "../src/retry.js";

const answering = (...statuses) => async () => ({ status: statuses.shift() });
const quickly = { attempts: 3, baseMs: 0 };

test("rides out a failover", async () => {
  assert.equal((await withRetries(answering(503, 503, 200), quickly)).status, 200);
});

test("does not retry a declined card", async () => {
  assert.equal((await withRetries(answering(402, 200), quickly)).status, 402);
});
`,
};

export const revised = {
  "src/charge.js": charge(
    RETRY_IMPORT,
    `  const headers = { "idempotency-key": \`order-\${order.id}\` };
  const response = await withRetries(
    () => post("/charges", { card: order.card, cents: order.cents }, headers),
    { attempts: 3 },
  );`,
  ),
};

/** The commits of a stack, by their subjects. */
export const receipts = {
  "Word a receipt": {
    "src/receipt.js": `export function receiptFor(order) {
  return \`Order \${order.id}: \${(order.cents / 100).toFixed(2)} paid\`;
}
`,
  },
  "Log each order that is charged": {
    "src/charge.js": before["src/charge.js"].replace(
      "  if (order.cents",
      '  console.log("charging", order);\n  if (order.cents',
    ),
  },
};
