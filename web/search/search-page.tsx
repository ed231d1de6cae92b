import { Search } from "lucide-react";
import type { Output } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { subjectHref } from "../app/feature.ts";
import { StatusBadge } from "../review/badges.tsx";
import { Empty, NoMatch } from "../ui/feedback.tsx";
import { labelOf } from "../ui/format.ts";
import { Actor, InlineCode } from "../ui/labels.tsx";
import { useUrlQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { Paged, Row, Rows } from "../ui/rows.tsx";

export function SearchPage() {
  const text = useUrlQuery().q;
  return (
    <Page title={text ? `Search: ${text}` : "Search"}>
      {text ? (
        <Results text={text} />
      ) : (
        <Empty icon={Search} title="Search the whole ledger">
          Press <kbd>/</kbd> and type words from a title, a file's path, a comment or a decision; or
          an id, an agent or a branch.
        </Empty>
      )}
    </Page>
  );
}

function Results({ text }: { text: string }) {
  const query = usePages("search", { text }, "before");
  return (
    <Paged query={query} itemsOf={({ results }) => results} empty={<NoMatch />}>
      {(results) => (
        <Rows label="Results">
          {results.map((result) => (
            <Found key={result.eventId} result={result} words={text} />
          ))}
        </Rows>
      )}
    </Paged>
  );
}

function Found({ result, words }: { result: Output<"search">["results"][number]; words: string }) {
  const { id, kind, title, excerpt, eventId, actor, occurredAt, proposal } = result;
  const inReview = proposal && subjectHref("proposal", proposal.id);
  const rest = excerpt.startsWith(title) ? excerpt.slice(title.length).trim() : excerpt;
  const terms = words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  // The excerpt is there to show why this was found.
  const isInTitle = terms.every((term) => title.toLowerCase().includes(term));
  const draw = (part: string) => marked(part, terms);
  return (
    <li>
      <Row
        href={subjectHref(kind, id) ?? inReview ?? `/events/${eventId}`}
        title={<InlineCode text={title} draw={draw} />}
        at={occurredAt}
      >
        {labelOf(kind)}
        <Actor actor={actor} />
        {proposal && <StatusBadge status={proposal.status} />}
        {proposal?.title && !title.includes(proposal.title) && (
          <span className="truncate">{proposal.title}</span>
        )}
        {!isInTitle && !title.includes(rest) && (
          <span className="truncate excerpt">{draw(rest)}</span>
        )}
      </Row>
    </li>
  );
}

function marked(text: string, terms: string[]) {
  if (terms.length === 0) return text;
  return text
    .split(new RegExp(`(${terms.join("|")})`, "iu"))
    .map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part));
}
