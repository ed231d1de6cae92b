import { shortId } from "../../base/ids.ts";
import { type Lines, next, paint, plural, table } from "../../base/terminal.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import { renderUnknownSigners } from "../../trust/print.ts";
import type { listRemotes } from "./remote.ts";
import type { previewSync, sync } from "./sync.ts";
import { isWaiting } from "./transfer.ts";

const NAMED = 10;

const READERS: Record<ResultOf<typeof previewSync>["kind"], string> = {
  folder: "Whoever can read that folder",
  git: "Whoever can fetch from that repository",
  store: "Whoever can open that store",
  server: "Whoever has a token for that server",
};

export function renderLeaving({ remote, kind, leaving }: ResultOf<typeof previewSync>): string[] {
  const total = leaving.reduce((sum, { events }) => sum + events, 0);
  return [
    `This is the first sync to ${remote}.`,
    `It sends the whole ledger: ${plural(total, "event")} now, and later ones at each sync.`,
    ...table(leaving.map(({ type, events }) => [`  ${events.toLocaleString("en")}`, type])),
    "All that they hold goes too, unless it is erased: whole captured files (also uncommitted ones),",
    "documents, comments, command output, and the names of actors.",
    `${READERS[kind]} can read it all. Keys, tokens and settings stay here.`,
    ...(kind === "git" ? ["It goes under refs/countersign/ledger, and no branch changes."] : []),
  ];
}

type Findings = Pick<ResultOf<typeof sync>, "conflicts" | "problems" | "unlisted"> &
  Partial<Pick<ResultOf<typeof sync>, "unknownSigners">>;

export function renderFindings(findings: Findings): Lines {
  const { conflicts, problems, unlisted, unknownSigners = [] } = findings;
  return [
    ...someOf(
      conflicts.map(({ eventId, with: other }) =>
        paint.warning(
          `Events ${shortId(eventId)} and ${shortId(other)} are different facts under one key. Both are kept.`,
        ),
      ),
    ),
    problems.length > 0 &&
      paint.bad(`${plural(problems.length + unlisted, "event")} stayed behind:`),
    ...someOf(problems.map(({ message }) => `  ${message}`)),
    isWaiting(findings) &&
      "Run it again once the content is there: `sync --full` or `export`, where it is whole, puts back what is missing.",
    ...renderUnknownSigners(unknownSigners),
  ];
}

export function renderRemotes({ remotes }: ResultOf<typeof listRemotes>): Lines {
  const [first] = remotes;
  if (!first) return ["No remote is named. Git's own need no name here.", next("sync origin")];
  return [
    ...table(
      remotes.map(({ name, kind, address, hasToken }) => [
        name,
        kind,
        address,
        hasToken ? "token kept" : "",
      ]),
    ),
    next(`sync ${first.name}`),
  ];
}

function someOf(lines: string[]): string[] {
  const more = lines.length - NAMED;
  return more > 0 ? [...lines.slice(0, NAMED), `  and ${more} more; --json lists them.`] : lines;
}
