import "./review.css";
import { Navigate } from "@tanstack/react-router";
import { FileQuestion, PanelRight } from "lucide-react";
import { useState } from "react";
import { useRead } from "../api/queries.ts";
import { kindNamed } from "../app/feature.ts";
import { focusDraft } from "../ui/composer.tsx";
import { IconButton, Segmented } from "../ui/controls.tsx";
import { Empty, Loaded, Loading } from "../ui/feedback.tsx";
import { useShortcuts } from "../ui/keys.ts";
import { Link, usePathId, useUrlQuery } from "../ui/link.tsx";
import { useMinWidth } from "../ui/media.ts";
import { Page } from "../ui/page.tsx";
import { useStored } from "../ui/stored.ts";
import { useTitle } from "../ui/title.ts";
import { ReviewContext, useRemarks } from "./context.ts";
import { DecisionBar } from "./decision-bar.tsx";
import { Discussion } from "./discussion.tsx";
import { Header, NewerRevision } from "./header.tsx";
import { isAnchored, type Proposal, type Revision } from "./model.ts";
import { EarlierRejection } from "./rejections.tsx";
import { useRound } from "./round.tsx";
import { SecretWarning } from "./secrets.tsx";

export function ReviewPage() {
  const id = usePathId();
  const { revision: named, comment } = useUrlQuery();
  const query = useRead("proposal", { id, revision: named });
  const { data: proposal } = query;
  if (!proposal) {
    return (
      <Page title="Proposal">
        <Loaded query={query}>{() => null}</Loaded>
        {named && query.error && (
          <Link className="button" href={`/proposals/${id}`}>
            Open the latest revision
          </Link>
        )}
      </Page>
    );
  }

  const revision = proposal.revisions.find((each) => named && each.id === proposal.placedIn);
  if (revision) return <Frame key={revision.id} proposal={proposal} revision={revision} />;
  if (query.isStale && !query.isFetchedAfterMount) return <Loading />;

  // The address names the revision from here on, so neither an update nor a reload can swap it.
  const linked = proposal.comments.find((each) => each.id === comment);
  const search = {
    revision: linked?.revisionId ?? proposal.revisionId,
    comment: linked?.replyTo ?? comment,
  };
  return <Navigate to="." search={search} replace />;
}

/** All of a review that is the same for every kind of proposal. */
function Frame({ proposal, revision }: { proposal: Proposal; revision: Revision }) {
  const remarks = useRemarks(proposal);
  const round = useRound(proposal, revision);
  const { Body, Notices } = kindNamed(proposal.kind) ?? {};
  const { comment } = useUrlQuery();
  const linked = remarks.threads.find(({ id }) => id === comment);

  const sideBySide = useMinWidth(1000);
  const [panelOpen, setPanelOpen] = useStored("discussion-open", true);
  const [tab, setTab] = useState(linked && !isAnchored(linked) ? "discussion" : "changes");
  const discussing = sideBySide ? panelOpen : tab === "discussion";
  const discuss = (open: boolean) =>
    sideBySide ? setPanelOpen(open) : setTab(open ? "discussion" : "changes");

  function commentOnRevision() {
    discuss(true);
    focusDraft(`comment:${proposal.id}`);
  }

  useTitle(revision.title);
  useShortcuts("Review", [
    { keys: "C", label: "Comment on the whole revision", run: commentOnRevision },
    { keys: "d", label: "Show or hide the discussion", run: () => discuss(!discussing) },
  ]);

  return (
    <ReviewContext value={{ ...remarks, proposal, revision, round, discuss: () => discuss(true) }}>
      <Header>
        {sideBySide ? (
          <IconButton
            icon={PanelRight}
            label="Discussion"
            aria-pressed={discussing}
            onClick={() => discuss(!discussing)}
          />
        ) : (
          <Segmented
            label="Part to show"
            value={tab}
            options={[
              ["changes", "Changes"],
              ["discussion", "Discussion"],
            ]}
            onChange={setTab}
          />
        )}
      </Header>
      <NewerRevision />
      <EarlierRejection />
      <SecretWarning />
      {Notices && <Notices />}
      <div className="review-panes">
        <div className="review-body" inert={!sideBySide && discussing}>
          {Body ? (
            <Body />
          ) : (
            <Empty
              icon={FileQuestion}
              title={`This version cannot show a ${proposal.kind} proposal`}
            >
              Upgrade Countersign before you decide on it.
            </Empty>
          )}
        </div>
        {discussing && <Discussion onJump={() => setTab("changes")} />}
      </div>
      <DecisionBar />
    </ReviewContext>
  );
}
