import { once } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { start } from "../../../test/support/cli.js";
import { repository } from "../../../test/support/folders.js";
import { gitHubFor } from "../../../test/support/github.js";
import { checkRequest } from "../../../test/support/github-api.js";
import { runHere } from "../../../test/support/in-process.js";
import { skipBackoffs } from "../../../test/support/pauses.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { withoutMark } from "./mark.ts";

const lines = (changes = {}) =>
  Array.from({ length: 30 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}\n`).join(
    "",
  );

async function pullRequest() {
  const repo = repository({ "pay.js": lines() });
  const github = await gitHubFor(repo);
  github.push({ "pay.js": lines({ 5: "five", 25: "twenty-five" }) });
  const store = await openTestStore(repo.root);
  return { ...store, repo, github, open: (pull = "7") => store.person("pull.open", { pull }) };
}

/** With one comment and a request for changes. */
async function reviewed() {
  const scene = await pullRequest();
  const { proposalId: proposal, revisionId: revision } = await scene.open();
  const comment = (input) => scene.person("comment", { proposal, path: "pay.js", ...input });
  const { commentId } = await comment({ line: 5, message: "Why five?" });
  await scene.person("decide", { revision, value: "needs_changes", message: "See below" });
  const publish = (input) => scene.person("pull.publish", { proposal, ...input });
  return { ...scene, proposal, revision, commentId, comment, publish };
}

describe("opening", () => {
  test("a pull request brings its title, author and threads, and leaves the checkout alone", async () => {
    const { repo, github, person, open } = await pullRequest();
    github.say("Ready for a look");
    const thread = github.commentOn("pay.js", "Too many", { start_line: 4, line: 5 });
    github.commentOn("pay.js", "Agreed", { in_reply_to_id: thread.id, user: { login: "other" } });
    github.commentOn("pay.js", "Keep this", { side: "LEFT", line: 25 });
    github.commentOn("gone.js", "Old", { original_line: 2, original_commit_id: "a".repeat(40) });
    const submitted_at = "2026-02-01T00:00:00Z";
    github.reviews.push({ id: 1, user: null, body: "", state: "APPROVED", submitted_at });
    const state = () => [repo.git("for-each-ref"), repo.git("status", "--porcelain")];
    const before = state();

    const shown = await runHere(repo.root, [
      "review",
      "--pr",
      "7",
      "--no-browser",
      "--timeout",
      "0",
    ]);
    expect(shown.stdout).toContain("example/payments#7 by contributor");
    expect(state()).toEqual(before);
    const again = await open(`${github.url}/files#diff-1`);
    expect(again).toMatchObject({ unchanged: true, title: "Cap the retries", status: "open" });
    const { comments, revisions } = await person("proposal", { id: again.proposalId });
    expect(revisions).toMatchObject([{ description: "Three tries are enough." }]);
    expect(comments).toMatchObject([
      { body: "contributor wrote:\n\nReady for a look", path: null },
      { body: "maintainer wrote:\n\nToo many", quote: "line 4\nfive", side: "after" },
      { body: "other wrote:\n\nAgreed", replyTo: comments[1].id },
      { quote: "line 25", side: "before" },
      { body: "maintainer wrote on gone.js:2 in commit aaaaaaa:\n\nOld" },
      { body: "ghost approved." },
    ]);
  });

  test("a push is the next round, also after an acceptance, and an edit corrects its comment", async () => {
    const { github, person, agent, open } = await pullRequest();
    const thread = github.commentOn("pay.js", "Too many", { line: 5 });
    const { proposalId, revisionId } = await open();
    await person("decide", { revision: revisionId, value: "accepted" });
    github.push({ "pay.js": `// Payments\n${lines({ 5: "five" })}` });
    Object.assign(thread, { body: "Too few", updated_at: "2026-03-01T00:00:00Z" });

    const next = await agent("pull.open", { pull: "#7" });
    expect(next).toMatchObject({ proposalId, revisionNumber: 2, status: "open" });
    expect((await person("proposal", { id: proposalId })).comments).toMatchObject([
      { body: "maintainer wrote:\n\nToo few", current: { lines: { start: 6, end: 6 } } },
    ]);
  });

  test("a review that is dismissed or reworded, and a comment that is deleted, say so", async () => {
    const { github, person, open } = await pullRequest();
    const submitted_at = "2026-02-01T00:00:00Z";
    const review = { id: 1, user: null, body: "Fine", state: "APPROVED", submitted_at };
    github.reviews.push(review);
    const bodies = async () =>
      (await person("proposal", { id: (await open()).proposalId })).comments.map(
        ({ body }) => body,
      );
    expect(await bodies()).toEqual(["ghost approved:\n\nFine"]);
    Object.assign(review, { body: "Not fine", state: "DISMISSED" });
    expect(await bodies()).toEqual(["ghost wrote, in a dismissed review:\n\nNot fine"]);
    github.reviews.pop();
    expect(await bodies()).toEqual(["This was deleted on GitHub."]);
  });

  test("once accepted, it covers its commits, and is left for GitHub to merge", async () => {
    const { repo, github, person, open } = await pullRequest();
    const { proposalId, revisionId } = await open();
    await person("decide", { revision: revisionId, value: "accepted" });
    expect(await person("gate", { range: `main..${github.head}` })).toMatchObject({ ok: true });
    await expect(person("land", { proposal: proposalId })).rejects.toThrow("is a pull request");
    expect((await runHere(repo.root, ["land", "--all"])).exitCode).toBe(0);
    expect(repo.git("rev-parse", "HEAD")).toBe(github.base);
  });

  test("nothing is sent for a host that the environment does not name, or for bad input", async () => {
    const { repo, github, open, proposal, publish } = await reviewed();
    github.requests.length = 0;
    expect(await refusal(open(github.url.replace("127.0.0.1", "localhost")))).toBe("FORBIDDEN");
    expect(await refusal(open(github.url.replace("payments", "other")))).toBe("NOT_FOUND");
    expect(await refusal(open(github.url.replace("pull", "issues")))).toBe("INVALID_INPUT");
    expect((await runHere(repo.root, ["review", "--pr", "7", "--staged"])).exitCode).toBe(2);
    repo.git("remote", "add", "upstream", "https://localhost/example/payments.git");
    expect(await refusal(open())).toBe("FORBIDDEN");
    // The ledger's address is no more trusted than a typed one.
    vi.stubEnv("GITHUB_API_URL", process.env.GITHUB_API_URL.replace("127.0.0.1", "localhost"));
    expect(await refusal(publish({ proposal }))).toBe("FORBIDDEN");
    expect(github.requests).toEqual([]);
  });
});

describe("publishing", () => {
  test("it shows, then posts, one review with each comment on its lines", async () => {
    const { repo, github, agent, proposal, comment } = await reviewed();
    await comment({ line: 24, endLine: 25, message: "Join these", suggestion: "```\n" });
    await comment({ line: 25, side: "before", message: "It was fine" });
    await comment({ line: 15, message: "Outside the diff" });
    await agent("comment", { proposal, message: "An agent's remark" });

    const asked = await runHere(repo.root, ["publish", proposal]);
    expect(asked.stderr).toContain("Request changes on example/payments#7, as reviewer:");
    expect(asked.stderr).toContain("pay.js:24-25\n    Join these");
    expect(asked.stderr).toContain("CONFIRMATION_REQUIRED");
    expect(await refusal(agent("pull.publish", { proposal }))).toBe("PERSON_REQUIRED");
    expect(github.reviews).toEqual([]);

    expect((await runHere(repo.root, ["publish", proposal, "--yes"])).stdout).toContain("Posted");
    expect((await runHere(repo.root, ["publish", proposal])).stdout).toContain("no comment or");
    expect(github.reviews).toMatchObject([{ state: "CHANGES_REQUESTED", commit_id: github.head }]);
    const [{ body, comments }] = github.reviews;
    expect(withoutMark(body)).toBe(
      "Changes requested.\n\nSee below\n\nOn `pay.js:15`:\n\n```\nline 15\n```\n\nOutside the diff",
    );
    expect(comments.map((each) => ({ ...each, body: withoutMark(each.body) }))).toEqual([
      { path: "pay.js", side: "RIGHT", line: 5, body: "Why five?" },
      {
        path: "pay.js",
        side: "RIGHT",
        line: 25,
        start_side: "RIGHT",
        start_line: 24,
        body: "Join these\n\n````suggestion\n```\n````",
      },
      { path: "pay.js", side: "LEFT", line: 25, body: "It was fine" },
    ]);
  });

  test("an answer joins the published thread, and the next review holds only what is new", async () => {
    const { github, person, open, proposal, commentId, comment, publish } = await reviewed();
    await publish();
    github.commentOn("pay.js", "It is the limit", { in_reply_to_id: github.lineComments[0].id });
    await comment({ line: 25, message: "And this?" });
    github.push({ "pay.js": `// Payments\n${lines({ 5: "five", 25: "twenty-five" })}` });
    expect(await refusal(publish())).toBe("STALE_REVISION");

    const { revisionId } = await open();
    expect((await person("proposal", { id: proposal })).comments).toMatchObject([
      { id: commentId },
      { body: "And this?" },
      { replyTo: commentId, body: "maintainer wrote:\n\nIt is the limit" },
    ]);
    await person("comment", { proposal, replyTo: commentId, message: "Thanks" });
    await person("decide", { revision: revisionId, value: "accepted" });
    await publish();
    expect(github.reviews).toMatchObject([
      { state: "CHANGES_REQUESTED" },
      {
        state: "APPROVED",
        comments: [
          { line: 26 },
          { line: 6, body: expect.stringContaining("> Why five?\n\nThanks") },
        ],
      },
    ]);
  });

  test.each(["pulls/create-review", "pulls/submit-review"])(
    "it is posted once when the answer to %s is lost",
    async (step) => {
      const { github, publish } = await reviewed();
      skipBackoffs();
      let losses = 1;
      github.around = (name, handle) => {
        const answer = handle();
        return name === step && losses-- > 0 ? undefined : answer;
      };
      expect(await publish()).toMatchObject({ posted: true, url: github.reviews[0].html_url });
      expect(await publish()).toMatchObject({ posted: false });
      expect(github.reviews).toMatchObject([{ state: "CHANGES_REQUESTED" }]);
    },
  );

  test("it is posted once when the process is killed at each write", async () => {
    const { repo, github, person, proposal, comment, publish } = await reviewed();
    for (const step of ["pulls/create-review", "pulls/submit-review"]) {
      const child = start(repo.root, ["publish", proposal, "--yes"]);
      github.around = (name, handle) => {
        if (name === step) child.kill("SIGKILL");
        return handle();
      };
      expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
      // The pending review that is left lacks this one, and must be replaced.
      if (step === "pulls/create-review") await comment({ line: 25, message: "One more" });
    }
    expect(await publish()).toMatchObject({ posted: false });
    expect(github.reviews).toMatchObject([{ state: "CHANGES_REQUESTED", comments: [{}, {}] }]);
    expect((await person("log", { type: "pull.published" })).events).toHaveLength(1);
  });

  test("it is posted once when a slow request arrives after another run has finished", async () => {
    const { github, publish } = await reviewed();
    let isFirst = true;
    github.around = async (name, handle) => {
      if (name === "pulls/create-review" && isFirst) {
        isFirst = false;
        await publish();
      }
      return handle();
    };
    await publish();
    expect(github.requests).toContain("pulls/delete-pending-review");
    expect(github.reviews).toMatchObject([{ state: "CHANGES_REQUESTED" }]);
  });

  test("what was not shown, a secret and a review begun on GitHub all stop it", async () => {
    const { github, person, proposal, comment, publish } = await reviewed();
    const { digest } = (await person("pull.preview", { proposal })).review;
    const { commentId } = await comment({ message: "Later" });
    expect(await refusal(publish({ digest }))).toBe("STALE_REVISION");

    const begun = { id: 1, user: { login: "reviewer" }, body: "", state: "PENDING", comments: [] };
    github.reviews.push(begun);
    await expect(publish()).rejects.toThrow("unfinished review");
    const message = ["ghp", "a1B2c3".repeat(6)].join("_");
    await person("comment.correct", { comment: commentId, message });
    expect(await refusal(publish())).toBe("SECRET_FOUND");
    expect(github.reviews).toEqual([begun]);
  });

  test("a refusal gives GitHub's reason, and the author's own verdict goes as a comment", async () => {
    const { github, publish } = await reviewed();
    const forbidden = { status: 403, json: { message: "Resource not accessible" } };
    github.around = (name, handle) => (name === "pulls/create-review" ? forbidden : handle());
    await expect(publish()).rejects.toThrow("Resource not accessible");
    Object.assign(github, { viewer: "contributor", around: (_, handle) => handle() });
    await publish();
    expect(github.submitted()).toMatchObject([{ state: "COMMENTED" }]);
  });
});

test("the stand-in refuses what GitHub's description does not allow", () => {
  const url = new URL("http://127.0.0.1/api/v3/repos/a/b/pulls/7/reviews");
  expect(() => checkRequest("POST", url, { event: "APPROVED" })).toThrow("event");
  expect(() => checkRequest("POST", url, { commit: "a" })).toThrow("no field commit");
  expect(() => checkRequest("GET", url).answer(200, [{ id: "one" }])).toThrow("id");
});
