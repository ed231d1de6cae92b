import { renameSync } from "node:fs";
import { join } from "node:path";
import { stageState } from "../../src/doors/demo/state.ts";
import { hashOf } from "../../src/store/ledger/content.ts";
import { sealEvent, toEntry } from "../../src/store/ledger/event.ts";
import { scratchFolder } from "../support/folders.js";
import { gitHubFor } from "../support/github.js";
import { lines, pointbreakStore, REVIEWER } from "../support/pointbreak.js";
import { openTestStore } from "../support/store.js";

export const FIRST_FILES = {
  "pay.js": "export function pay(order) {\n  return charge(order);\n}\n",
  "plan.md": "# Plan\n\nShip on Friday.\n",
  "limits.js": "export const MOST_RETRIES = 3;\n",
};

/** Gives a store every event type, through the real operations. A new type needs a step here. */
export async function liveThroughEverything(store, repo) {
  await reviewCode(store, repo);
  await leakAndErase(store, repo);
  await editDocuments(store);
  await stageState(store);
  await rememberAndTell(store);
  await federate(store);
  await takeInOthers(store);
  await reviewPullRequest(store, repo);
  await chooseSettings(store);
}

async function reviewCode({ agent, person }, repo) {
  repo.write({ "pay.js": FIRST_FILES["pay.js"].replace("charge(", "retry(charge, ") });
  const first = await agent("propose", { title: "Retry charges", description: "Größe: 数据库" });
  const proposal = first.proposalId;
  const remark = { path: "pay.js", line: 2, message: "No cap", suggestion: "  return order;" };
  const { commentIds } = await person("submit", {
    revision: first.revisionId,
    comments: [remark],
    decision: { value: "needs_changes", message: "Cap it", track: "safety" },
  });
  const [comment] = commentIds;
  await person("comment.correct", { comment, message: "It has no cap" });
  await agent("comment", { proposal, replyTo: comment, message: "It has one now" });
  await person("comment.resolve", { comment });
  const { questionId } = await agent("ask", { proposal, message: "Is three enough?" });
  await person("answer", { question: questionId, message: "Yes" });

  repo.write({ "logo.bin": Buffer.from([0, 255, 13, 10]), "src/cap.js": "export default 3;\r\n" });
  const second = await agent("propose");
  await person("code.read", { revision: second.revisionId, paths: ["logo.bin"] });
  const unclear = { revision: second.revisionId, value: "needs_clarification", message: "A logo?" };
  await person("decide", unclear);
  await agent("comment", { proposal, message: "It is shown on receipts" });
  await agent("check", { proposal, command: ["git", "check-ref-format", "refs/heads/main"] });
  await agent("check.report", { proposal, name: "tests", exitCode: 1, output: "1 failed" });
  await person("decide", {
    revision: second.revisionId,
    value: "accepted_with_follow_up",
  });
  await person("land", { proposal });
  await agent("propose.stack", { base: "HEAD~" });

  renameSync(join(repo.root, "limits.js"), join(repo.root, "caps.js"));
  const renamed = await agent("propose", { title: "Rename the limits" });
  await person("decide", { revision: renamed.revisionId, value: "rejected", message: "Keep it" });
  renameSync(join(repo.root, "caps.js"), join(repo.root, "limits.js"));
}

/** The token is erased and compacted away, so that the committed files hold nothing like one. */
async function leakAndErase({ agent, person }, repo) {
  repo.write({ "settings.ini": `TOKEN=${["ghp", "a1B2c3".repeat(6)].join("_")}\n` });
  const { proposalId, revisionId } = await agent("propose", { title: "Add settings" });
  const [{ id: finding }] = (await person("secrets.list")).findings;
  await person("secrets.override", { finding, message: "A sample" });
  await person("erase", { id: revisionId, path: "settings.ini", message: "It was real after all" });
  await agent("compact");
  await agent("withdraw", { proposal: proposalId, message: "Not this way" });
  repo.git("clean", "--force");
}

async function editDocuments({ agent, person }) {
  const { documentId: document, versionId } = await agent("doc.import", { path: "plan.md" });
  const body = "# Plan\n\nShip on Monday.\n";
  const saved = await person("doc.save", { document, base: versionId, body });
  const run = await person("doc.run", { document, instruction: "Name an owner" });
  await agent("doc.propose", { document, base: saved.versionId, body: `${body}\nOr never.\n` });
  await person("doc.accept", { revision: run.revisionId, body: `${body}\nPayments owns it.\n` });
}

async function rememberAndTell({ agent, person }) {
  const fact = await agent("remember", { text: "Retries stop at three", cite: ["limits.js:1"] });
  await person("decide", { revision: fact.revisionId, value: "accepted" });
  await agent("context.route", { sourceEvent: "source.fix-merged" });
  const { packageId } = await agent("context", { persona: "release" });
  const { activationId } = await agent("context.activate", { package: packageId, goal: "Report" });
  await agent("context.respond", { package: packageId, activation: activationId, message: "Late" });
}

async function federate({ agent, person }) {
  const partner = await openTestStore();
  const terms = { route: "projects", copies: true };
  await partner.person("instance.init", { name: "partner", kind: "company" });
  const set = { summary: "The gateway moves in spring" };
  const { revisionId } = await partner.agent("state.propose", { id: "state.gateway", set });
  await partner.person("decide", { revision: revisionId, value: "accepted" });
  await partner.person("federation.grant", { ...terms, instance: "payments", types: ["project"] });
  await person("instance.init", { name: "payments", kind: "company" });
  await person("federation.add", { ...terms, instance: "partner", address: partner.cwd });
  await agent("federation.keep", { route: "projects" });
  await person("federation.remove", { pack: "payments_to_partner.projects" });
}

/** A Pointbreak store, and a signed copy of an event that is held unsigned with another time. */
async function takeInOthers({ person, workspace }) {
  const pointbreak = pointbreakStore();
  const revision = pointbreak.capture();
  revision.observe("Back off for longer", lines(41));
  revision.assess("first", "accepted", REVIEWER);
  await person("import", { folder: pointbreak.root });

  const teammate = await openTestStore();
  const { versionId } = await teammate.person("doc.new", { title: "Notes", body: "Theirs\n" });
  const signed = await teammate.workspace.ledger.findById(versionId);
  const { content } = signed.payload;
  const earlier = sealEvent({ ...signed, occurredAt: "2026-01-01T00:00:00.000Z" });
  await workspace.ledger.log.append({
    entries: [toEntry(earlier, [earlier.subject], [])],
    contents: await Promise.all(
      Object.values(content).map(async (ref) => ({
        hash: hashOf(ref),
        bytes: await teammate.workspace.ledger.log.getContent(hashOf(ref)),
      })),
    ),
  });
  const folder = join(scratchFolder(), "bundle");
  await teammate.person("export", { folder });
  await person("import", { folder });
}

async function reviewPullRequest({ person }, repo) {
  const github = await gitHubFor(repo);
  github.push({ "refund.js": "export default 0;\n" });
  github.say("Ready for a look");
  const { proposalId: proposal, revisionId } = await person("pull.open", { pull: "7" });
  await person("decide", { revision: revisionId, value: "needs_changes", message: "Test it" });
  await person("pull.publish", { proposal });
}

async function chooseSettings({ person }) {
  await person("source.add", { module: "git" });
  await person("source.pull");
  await person("runner.add", { name: "drafter", kind: "process", command: ["drafter", "--quick"] });
  await person("remote.add", { name: "team", address: "https://countersign.example.com" });
  await person("token.create", { actor: "agent:builder", role: "agent" });
  await person("trust.set", { ref: "main" });
}
