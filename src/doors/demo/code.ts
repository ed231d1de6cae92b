import { after, before, receipts, revised } from "./payments.ts";
import type { Stage } from "./stage.ts";

const TESTS = [process.execPath, "--test", "test/retry.test.js"];

/** A landed change, a rejected one, a stack that can start to land, and a review's second round. */
export async function stageCode(stage: Stage): Promise<void> {
  await stage.write(before);
  await stage.commit("Charge cards through the gateway");
  await acceptedChange(stage);
  await rejectedChange(stage);
  await stack(stage);
  await secondRound(stage);
}

async function acceptedChange(stage: Stage): Promise<void> {
  await stage.write({
    "README.md": `${before["README.md"]}\nRun the tests with \`node --test\`.\n`,
  });
  const { revisionId } = await stage.as("agent:scribe")("propose", {
    title: "Say how to run the tests",
  });
  await stage.person("decide", { revision: revisionId, value: "accepted" });
  await stage.commit("Say how to run the tests");
}

async function rejectedChange(stage: Stage): Promise<void> {
  const logged = before["src/charge.js"].replace(
    "  const response",
    "  console.log(order);\n  const response",
  );
  await stage.write({ "src/charge.js": logged });
  const { revisionId } = await stage.agent("propose", {
    title: "Log each order before charging it",
  });
  const message = "An order holds the card token. Log its id, never the order.";
  await stage.person("decide", { revision: revisionId, value: "rejected", message });
  await stage.git("checkout", "--", ".");
}

/** Its first commit is accepted, and its second does what was rejected in other words. */
async function stack(stage: Stage): Promise<void> {
  await stage.git("checkout", "-b", "receipts");
  for (const [subject, files] of Object.entries(receipts)) {
    await stage.write(files);
    await stage.commit(subject);
  }
  const { proposals } = await stage.as("agent:courier")("propose.stack", {});
  await stage.person("decide", { revision: proposals[0]?.revisionId ?? "", value: "accepted" });
  await stage.git("checkout", "main");
}

async function secondRound(stage: Stage): Promise<void> {
  const { agent, person, write, git } = stage;
  await git("checkout", "-b", "retry-charges");
  await write(after);
  const first = await agent("propose", {
    title: "Retry charges that the gateway drops",
    description:
      "The gateway answers `503` during its nightly failover, and those orders fail.\n\n" +
      "- retry with a capped, jittered backoff\n- never retry a declined card",
  });
  const proposal = first.proposalId;
  const { commentId } = await person("comment", {
    proposal,
    path: "src/charge.js",
    line: 10,
    endLine: 13,
    track: "payments",
    message: "A retry after a timeout could charge twice. Send an **idempotency key**.",
  });
  const message = "The backoff is good. See the comment on double charges.";
  await person("decide", { revision: first.revisionId, value: "needs_changes", message });

  await write(revised);
  await agent("propose", {});
  await agent("comment", {
    proposal,
    replyTo: commentId,
    message: "Every attempt now sends `order-<id>` as its key.",
  });
  await agent("check", { proposal, command: TESTS, name: "unit tests" });
  await agent("check.report", { proposal, name: "gateway sandbox", exitCode: 0 });
  await agent("ask", {
    proposal,
    advisory: true,
    message: "Is three attempts enough for a failover of ten seconds?",
  });
  await person("comment", {
    proposal,
    path: "src/retry.js",
    line: 12,
    message: "Should this honour `Retry-After` when the gateway sends one?",
  });
  await stage.commit("Retry charges that the gateway drops");
  await git("checkout", "main");
}
