import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { memoize } from "../../base/memoize.ts";
import { decodeText } from "../../base/text.ts";
import { readOnlyDeclaration } from "../declaration.ts";
import type { Connection, Delivery, SourceModule } from "../module.ts";
import { isSigned, parseReply, serviceUrl, tokenOf } from "../service.ts";
import { apiOf, GITHUB, get, repositoryUrl } from "./api.ts";
import { comment, commentEvent, issue, issueEvent, review, reviewEvents } from "./events.ts";
import { poll } from "./poll.ts";

const named = z.object({ full_name: z.string().toLowerCase() });
const envelope = z.looseObject({
  action: z.string().default(""),
  repository: named.optional(),
});

export default {
  declaration: readOnlyDeclaration({
    connectorType: "github",
    description: "The issues, pull requests, comments and reviews of a GitHub repository.",
    accessModes: ["live", "cache"],
    options: {
      url: "the API's address; on Enterprise Server, https://HOST/api/v3",
      "token-env": "the variable that holds the token; by default GITHUB_TOKEN",
      "secret-env":
        "the variable that holds the webhook's secret; by default GITHUB_WEBHOOK_SECRET",
    },
    preflight: "Asks for one of the repository's issues, and one line comment, with the token.",
    freshness: {
      watermarkBasis: "source_event",
      staleAfterSeconds: 60 * 60,
      refreshBeforeExternalAction: true,
    },
    reads: "Issues, pull requests, comments and reviews.",
    correction: "Edit it on GitHub; the edit arrives as a new event.",
    question: "Where do the issues and pull requests stand?",
    gapBehaviour: "Issues and pull requests may have moved on.",
  }),

  configure({ place = "", options }) {
    const [, host, name] =
      /^(?:https:\/\/([^/@]+)\/)?([\w-]+\/[\w.-]*[\w-])\/?$/.exec(place.replace(/\.git$/, "")) ??
      fail(
        "INVALID_INPUT",
        "The github module needs a repository, as owner/name or as its https address.",
        "For example: countersign source add github example/payments",
      );
    const url = serviceUrl(options.url ?? apiOf(host));
    const variables = { "token-env": "GITHUB_TOKEN", "secret-env": "GITHUB_WEBHOOK_SECRET" };
    return { place: String(name).toLowerCase(), options: { ...variables, ...options, url } };
  },

  async preflight(connection) {
    for (const list of ["/issues", "/pulls/comments"]) {
      const { data } = await get(connection, repositoryUrl(connection, `${list}?per_page=1`));
      parseReply(GITHUB, z.array(z.unknown()), data);
    }
    return `${connection.place} can be read ${tokenOf(connection) ? "with the" : "with no"} token.`;
  },

  pull: poll,

  webhook: {
    verify: ({ headers, body }, secret) =>
      isSigned(body, secret, /^sha256=(.*)/.exec(headers.get("x-hub-signature-256") ?? "")?.[1]),
    eventsOf,
  },
} satisfies SourceModule;

/** GitHub redirects a repository's former name. One webhook may cover a whole organisation. */
const isNamed = memoize(
  ({ options, place }: Connection, name: string) => `${options.url} ${place} ${name}`,
  async (connection: Connection, name: string) => {
    if (name === connection.place) return true;
    const { data } = await get(connection, repositoryUrl(connection));
    return parseReply(GITHUB, named, data).full_name === name;
  },
);

async function eventsOf({ headers, body }: Delivery, connection: Connection) {
  const { place } = connection;
  const text = decodeText(body);
  const isForm = headers.get("content-type")?.startsWith("application/x-www-form-urlencoded");
  const json = isForm ? (new URLSearchParams(text).get("payload") ?? "") : text;
  const { action, repository, ...sent } = parseReply(GITHUB, envelope, JSON.parse(json));
  if (!repository || !(await isNamed(connection, repository.full_name))) return [];
  switch (headers.get("x-github-event")) {
    case "issues": {
      // These two come without the issue's state, and change nothing that is recorded.
      if (action === "pinned" || action === "unpinned") return [];
      const ending = action === "deleted" || action === "transferred" ? action : undefined;
      return [issueEvent(place, parseReply(GITHUB, issue, sent.issue), ending)];
    }
    case "pull_request":
      return [issueEvent(place, parseReply(GITHUB, issue, sent.pull_request))];
    case "issue_comment":
    case "pull_request_review_comment":
      return [commentEvent(place, parseReply(GITHUB, comment, sent.comment), action === "deleted")];
    case "pull_request_review":
      return reviewEvents(place, parseReply(GITHUB, review, sent.review));
    default:
      return [];
  }
}
