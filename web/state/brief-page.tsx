import { TriangleAlert } from "lucide-react";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { Capped } from "../ui/capped.tsx";
import { Loaded, Notice } from "../ui/feedback.tsx";
import { count, withLocalTimes } from "../ui/format.ts";
import { Badge, InlineCode, type Tone } from "../ui/labels.tsx";
import { Link } from "../ui/link.tsx";
import { hasPage, refHref } from "./addresses.ts";
import { FocusForm, StatePage, useFocus } from "./state-page.tsx";

type Brief = Output<"brief">;
type Answer = Brief["current_state"];

const MOST = { statements: 8, gaps: 4, links: 4 };

const READINESS: Record<Brief["answerability"]["status"], [label: string, tone: Tone]> = {
  ready: ["Ready", "good"],
  usable_with_gaps: ["Usable, with gaps", "warn"],
  not_ready: ["Not ready", "bad"],
};

export function BriefPage() {
  // No event says that a source has gone stale or failed.
  const query = useRead("brief", useFocus(), { polled: true });
  return (
    <StatePage part="/state/brief">
      <FocusForm />
      <Loaded query={query}>
        {({ answerability: { status, gap_count }, caveats, fresh_sources: fresh, ...answers }) => (
          <div className="stack">
            <p className="meta">
              <Badge tone={READINESS[status][1]}>{READINESS[status][0]}</Badge>
              {count(gap_count, "gap")}. No model wrote these answers.
              {fresh.length > 0 && ` Fresh sources: ${fresh.join(", ")}.`}
            </p>
            {caveats.length > 0 && (
              <Notice tone="warn">
                <details open>
                  <summary>{count(caveats.length, "caveat")} on these answers</summary>
                  <ul className="state-caveats">
                    {caveats.map((caveat) => (
                      <li key={caveat}>{withLocalTimes(caveat)}</li>
                    ))}
                  </ul>
                </details>
              </Notice>
            )}
            <div className="rows">
              {Object.values(answers).map((answer) => (
                <Question key={answer.question} {...answer} />
              ))}
            </div>
          </div>
        )}
      </Loaded>
    </StatePage>
  );
}

function Question({ question, statements, gaps }: Answer) {
  return (
    <section className="state-answer" aria-label={question}>
      <h2>{question}</h2>
      <div className="stack">
        {statements.length + gaps.length === 0 && <p className="muted">Nothing is recorded.</p>}
        <Capped items={statements} most={MOST.statements}>
          {(shown) => shown.map((statement, index) => <Statement key={index} {...statement} />)}
        </Capped>
        {gaps.length > 0 && (
          <div className="state-gaps">
            <Capped items={gaps} most={MOST.gaps}>
              {(shown) =>
                shown.map((gap, index) => (
                  <p key={index} className="state-warning">
                    <TriangleAlert data-tone="warn" />
                    <span className="visually-hidden">Gap:</span>
                    {gap}
                  </p>
                ))
              }
            </Capped>
          </div>
        )}
      </div>
    </section>
  );
}

function Statement({ about, text, evidence, quoted, refersTo }: Answer["statements"][number]) {
  // Cited code is named in the text, and is on its fact's page.
  const refs = evidence.filter((ref) => hasPage(ref) && (ref === about || !text.includes(ref)));
  return (
    <div className="state-claim">
      {quoted ? (
        <blockquote title="Quoted: nobody accepted these words">{text}</blockquote>
      ) : (
        <p>
          <InlineCode text={text} />
        </p>
      )}
      {refersTo && <blockquote>{refersTo}</blockquote>}
      <p className="meta">
        {refs.slice(0, MOST.links).map((ref) => (
          <Link key={ref} className="state-ref" href={refHref(ref, about)}>
            {linkText(ref, about, refs)}
          </Link>
        ))}
      </p>
    </div>
  );
}

/** The text names what it is about, and a hash means nothing to a reader, so those get labels. */
function linkText(ref: string, about: string, all: string[]): string {
  const facts = all.filter((each) => each.startsWith("fact."));
  if (facts.length > 1 && facts.includes(ref)) return `Fact ${facts.indexOf(ref) + 1}`;
  if (ref === about) return "Open";
  if (facts.includes(ref)) return "Open the fact";
  return /^[0-9a-f]{64}$/.test(ref) ? "Evidence" : ref;
}
