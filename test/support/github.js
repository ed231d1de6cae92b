import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, vi } from "vitest";
import { repository } from "./folders.js";
import { checkRequest } from "./github-api.js";

const TOKEN = "token-for-the-loopback-server";
const PAGE_SIZE = 2;
const NAME = "example/payments";

class Refusal extends Error {}

/**
 * A stand-in for a GitHub server with pull request 7, whose repository becomes `repo`'s origin.
 * `around(name, handle)` may be replaced to lose or delay a request; if it gives nothing, no answer comes.
 */
export async function gitHubFor(repo) {
  const remote = repository();
  remote.git("pull", "--quiet", repo.root, "main");
  remote.git("switch", "--quiet", "--create", "topic");
  const remoteUrl = `git@127.0.0.1:${NAME}.git`;
  repo.git("remote", "add", "origin", remoteUrl);
  repo.git("config", `url.${remote.root}.insteadOf`, remoteUrl);

  let lastId = 100;
  const faults = [];
  const written = (login, body) => {
    const at = new Date(Date.UTC(2026, 0, 1, 0, ++lastId)).toISOString();
    return { id: lastId, user: { login }, body, created_at: at, updated_at: at };
  };
  const github = {
    remote,
    viewer: "reviewer",
    base: remote.git("rev-parse", "main"),
    reviews: [],
    lineComments: [],
    conversation: [],
    requests: [],
    around: (_name, handle) => handle(),
    submitted: () => github.reviews.filter(({ state }) => state !== "PENDING"),
    push(files) {
      remote.write(files);
      github.head = remote.commit();
    },
    say: (body) => github.conversation.push(written("contributor", body)),
    commentOn(path, body, fields) {
      const commits = { commit_id: github.head, original_commit_id: github.head };
      const comment = {
        ...written("maintainer", body),
        path,
        side: "RIGHT",
        ...commits,
        ...fields,
      };
      github.lineComments.push(comment);
      return comment;
    },
  };

  const patchOf = (path) =>
    remote.git("diff", `${github.base}...${github.head}`, "--", path).replace(/^[^]*?(?=^@@)/m, "");
  function requireInDiff({ path, side, line, start_line: start }) {
    const hunks = patchOf(path)
      .split(/^(?=@@)/m)
      .map((hunk) => {
        const [header, ...rows] = hunk.split("\n");
        const first = Number((side === "LEFT" ? /-(\d+)/ : /\+(\d+)/).exec(header)[1]);
        const other = side === "LEFT" ? "+" : "-";
        return rows.filter((row) => row && row[0] !== other).map((_, index) => first + index);
      });
    if (
      start >= line ||
      !hunks.some((lines) => lines.includes(line) && lines.includes(start ?? line))
    )
      throw new Refusal("Pull request review thread line must be part of the diff");
  }
  function pendingReview(id) {
    const review = github.reviews.find((each) => each.id === Number(id));
    if (review?.state !== "PENDING") throw new Refusal("The review is not pending");
    return review;
  }
  const shown = ({ comments: _, ...review }) => review;

  const routes = {
    "users/get-authenticated": () => ({ login: github.viewer }),
    "pulls/get": () => ({
      ...written("contributor", "Three tries are enough."),
      id: 7007,
      number: 7,
      title: "Cap the retries",
      html_url: github.url,
      head: { sha: github.head },
      base: { sha: github.base, repo: { full_name: NAME } },
    }),
    "pulls/list-files": () =>
      remote
        .git("diff", "--name-only", `${github.base}...${github.head}`)
        .split("\n")
        .map((filename) => ({ filename, patch: patchOf(filename) })),
    "issues/list-comments": () => github.conversation,
    "pulls/list-review-comments": () => github.lineComments,
    "pulls/list-reviews": () => github.reviews.map(shown),
    "pulls/list-comments-for-review": ({ review_id }) =>
      (github.reviews.find(({ id }) => id === Number(review_id))?.comments ?? []).map(
        ({ body }) => ({ body }),
      ),
    "pulls/create-review"(_, { body, commit_id, comments }) {
      if (github.reviews.some(({ state }) => state === "PENDING"))
        throw new Refusal("User can only have one pending review per pull request");
      comments.forEach(requireInDiff);
      const id = ++lastId;
      const html_url = `${github.url}#pullrequestreview-${id}`;
      const user = { login: github.viewer };
      github.reviews.push({ id, user, body, commit_id, html_url, state: "PENDING", comments });
      return shown(github.reviews.at(-1));
    },
    "pulls/submit-review"({ review_id }, { event, body }) {
      const review = pendingReview(review_id);
      if (event !== "COMMENT" && github.viewer === "contributor")
        throw new Refusal("Can not approve your own pull request");
      const state = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED" }[event];
      const submitted_at = written().created_at;
      Object.assign(review, { body, state: state ?? "COMMENTED", submitted_at });
      for (const { path, body, ...at } of review.comments)
        github.commentOn(path, body, { ...at, user: review.user });
      return shown(review);
    },
    "pulls/delete-pending-review"({ review_id }) {
      const review = pendingReview(review_id);
      github.reviews.splice(github.reviews.indexOf(review), 1);
      return shown(review);
    },
  };

  async function respond(request) {
    const url = new URL(request.url, origin);
    const body = JSON.parse((await text(request)) || "null");
    const { name, parameters, answer } = checkRequest(request.method, url, body);
    github.requests.push(name);
    expect(request.headers.authorization).toBe(`Bearer ${TOKEN}`);
    return github.around(name, () => {
      try {
        const result = routes[name](parameters, body);
        if (!Array.isArray(result)) return { status: 200, json: answer(200, result) };
        const page = Number(url.searchParams.get("page") ?? 1);
        const end = page * PAGE_SIZE;
        url.searchParams.set("page", page + 1);
        const headers = result.length > end && { link: `<${url}>; rel="next"` };
        return { status: 200, headers, json: answer(200, result.slice(end - PAGE_SIZE, end)) };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const json = answer(422, { message: "Unprocessable Entity", errors: [error.message] });
        return { status: 422, json };
      }
    });
  }

  const server = createServer(async (request, response) => {
    const answer = await respond(request).catch((error) => {
      faults.push(String(error));
      return { status: 400, json: { message: String(error) } };
    });
    if (!answer) return response.destroy();
    response.writeHead(answer.status, { "content-type": "application/json", ...answer.headers });
    return response.end(JSON.stringify(answer.json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  github.url = `${origin}/${NAME}/pull/7`;
  vi.stubEnv("GITHUB_API_URL", `${origin}/api/v3`);
  vi.stubEnv("GH_TOKEN", TOKEN);
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(faults).toEqual([]);
  });
  return github;
}
