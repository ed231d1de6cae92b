import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { decodeText } from "../../base/text.ts";
import { readOnlyDeclaration } from "../declaration.ts";
import type { Connection, Delivery, Page, SourceModule } from "../module.ts";
import { isSigned, latestOf, OVERLAP_MS, parseReply, serviceUrl } from "../service.ts";
import { LINEAR, query } from "./api.ts";
import {
  COMMENT_FIELDS,
  comment,
  commentEvents,
  ISSUE_FIELDS,
  identifiers,
  issue,
  issueEvents,
} from "./events.ts";

const REPLAY_MS = 60_000;

const LISTS = [
  {
    name: "issues",
    type: "Issue",
    fields: ISSUE_FIELDS,
    inTeam: (team: object) => ({ team }),
    eventsOf: (node: unknown) => issueEvents(parseReply(LINEAR, issue, node)),
  },
  {
    name: "comments",
    type: "Comment",
    fields: COMMENT_FIELDS,
    inTeam: (team: object) => ({ issue: { team } }),
    eventsOf: (node: unknown) => commentEvents(parseReply(LINEAR, comment, node)),
  },
];

const nodes = z.array(z.unknown());
const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() });
const page = z.object({ list: z.object({ nodes, pageInfo }) });

const envelope = z.object({
  type: z.string(),
  action: z.string(),
  data: z.unknown().optional(),
  webhookTimestamp: z.number().optional(),
});

export default {
  declaration: readOnlyDeclaration({
    connectorType: "linear",
    description: "The issues, changes of state and comments of a Linear team.",
    accessModes: ["live", "cache"],
    options: {
      url: "the GraphQL endpoint",
      "token-env": "the variable that holds the API key or OAuth token; by default LINEAR_API_KEY",
      "secret-env":
        "the variable that holds the webhook's secret; by default LINEAR_WEBHOOK_SECRET",
    },
    preflight: "Asks for the team, with the token.",
    freshness: {
      watermarkBasis: "source_event",
      staleAfterSeconds: 60 * 60,
      refreshBeforeExternalAction: true,
    },
    reads: "Issues, their states and their comments.",
    correction: "Edit it in Linear; the edit arrives as a new event.",
    question: "Where does the team's work stand?",
    gapBehaviour: "Issues may have moved on.",
  }),

  configure({ place = "", options }) {
    if (!/^[a-z0-9]+$/i.test(place)) {
      fail(
        "INVALID_INPUT",
        "The linear module needs a team's key: the ENG of ENG-42.",
        "For example: countersign source add linear ENG",
      );
    }
    const url = serviceUrl(options.url ?? "https://api.linear.app/graphql");
    const variables = { "token-env": "LINEAR_API_KEY", "secret-env": "LINEAR_WEBHOOK_SECRET" };
    return { place: place.toUpperCase(), options: { ...variables, ...options, url } };
  },

  async preflight(connection) {
    await requireTeam(connection);
    return `Team ${connection.place} can be read with the token.`;
  },

  pull,

  webhook: {
    verify: ({ headers, body }, secret) =>
      isSigned(body, secret, headers.get("linear-signature") ?? undefined),
    eventsOf,
  },
} satisfies SourceModule;

/** The order of a list is not documented, so its mark moves only once all of it has been read. */
async function* pull(connection: Connection, cursor?: string): AsyncGenerator<Page> {
  // A team that the token cannot see would otherwise pass for one where nothing happens.
  await requireTeam(connection);
  const marks: Record<string, string | undefined> = JSON.parse(cursor ?? "{}");
  for (const { name, type, fields, inTeam, eventsOf } of LISTS) {
    let latest = marks[name];
    const gte = latest && new Date(Date.parse(latest) - OVERLAP_MS).toISOString();
    const filter = { ...inTeam(teamOf(connection)), ...(gte && { updatedAt: { gte } }) };
    const text = `query ($filter: ${type}Filter, $after: String) {
      list: ${name}(filter: $filter, after: $after, first: 100, orderBy: updatedAt, includeArchived: true) {
        nodes { ${fields} } pageInfo { hasNextPage endCursor } } }`;
    let after: string | undefined;
    do {
      const { list } = await query(connection, { query: text, variables: { filter, after } }, page);
      const events = list.nodes.flatMap((node) => eventsOf(node));
      latest = latestOf(latest, ...events.map(({ occurred_at }) => occurred_at));
      yield { events };
      after = nextAfter(list.pageInfo, after);
    } while (after);
    marks[name] = latest;
    const watermark = latestOf(...Object.values(marks));
    yield { events: [], cursor: JSON.stringify(marks), watermark };
  }
}

function nextAfter({ hasNextPage, endCursor }: z.output<typeof pageInfo>, before?: string) {
  if (!hasNextPage) return undefined;
  if (endCursor && endCursor !== before) return endCursor;
  return fail("UNEXPECTED_ANSWER", `${LINEAR} has a next page, but no way to it.`, "Pull again.");
}

function teamOf({ place }: Connection) {
  return { key: { eq: place } };
}

async function requireTeam(connection: Connection): Promise<void> {
  const text = "query ($filter: TeamFilter) { list: teams(filter: $filter) { nodes { id } } }";
  const request = { query: text, variables: { filter: teamOf(connection) } };
  const { list } = await query(connection, request, z.object({ list: z.object({ nodes }) }));
  if (list.nodes.length > 0) return;
  fail(
    "SOURCE_REFUSED",
    `${LINEAR} shows this token no team ${connection.place}.`,
    "Check the team's key, and that the token's owner is a member.",
  );
}

async function eventsOf({ body }: Delivery, connection: Connection) {
  const sent = parseReply(LINEAR, envelope, JSON.parse(decodeText(body)));
  if (Math.abs(Date.now() - (sent.webhookTimestamp ?? Date.now())) > REPLAY_MS) {
    fail(
      "INVALID_INPUT",
      "Its timestamp is over a minute from now, so it may be a replay.",
      "Check this machine's clock. The next pull brings the change.",
    );
  }
  const isRemoved = sent.action === "remove";
  // One webhook may cover all of a workspace's teams.
  const wasInTeam = ({ identifier, previousIdentifiers }: z.output<typeof identifiers>) =>
    [identifier, ...previousIdentifiers].some((each) => each.startsWith(`${connection.place}-`));
  if (sent.type === "Issue") {
    const seen = parseReply(LINEAR, issue, sent.data);
    return wasInTeam(seen) ? issueEvents(seen, isRemoved) : [];
  }
  if (sent.type !== "Comment") return [];
  const seen = parseReply(LINEAR, comment, sent.data);
  const about = seen.issue && (await identifiersOf(connection, seen.issue.identifier));
  return about && wasInTeam(about) ? commentEvents({ ...seen, issue: about }, isRemoved) : [];
}

/** A comment's webhook gives only its issue's present identifier. */
async function identifiersOf(connection: Connection, id: string) {
  const text = "query ($id: String!) { issue(id: $id) { identifier previousIdentifiers } }";
  const request = { query: text, variables: { id } };
  return (await query(connection, request, z.object({ issue: identifiers }))).issue;
}
