import "./state.css";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { Loaded, Notice } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { usePathId, useUrlQuery } from "../ui/link.tsx";
import { Page, Section } from "../ui/page.tsx";
import { FocusForm, StatePage, useFocus } from "./state-page.tsx";
import { RefLink } from "./value.tsx";

/** What an agent would be told. It is polled, since no event says that a source has gone stale. */
export function ContextPage() {
  const { budget } = useUrlQuery();
  const query = useRead(
    "context.preview",
    {
      ...useFocus(),
      budget: budget ? Number(budget) : undefined,
    },
    { polled: true },
  );
  return (
    <StatePage part="/state/context">
      <FocusForm budget />
      <Loaded query={query}>
        {(given) => <PackageText title="What it would be told" given={given} />}
      </Loaded>
    </StatePage>
  );
}

export function PackagePage() {
  const query = useRead("context.show", { id: usePathId() });
  return (
    <Page title="Context package">
      <Loaded query={query}>
        {({ expired, changedRefs, ...given }) => (
          <>
            {(expired || changedRefs.length > 0) && (
              <Notice tone="warn">
                {expired && "It has expired. "}
                {changedRefs.length > 0 && `Changed since: ${changedRefs.join(", ")}.`}
              </Notice>
            )}
            <PackageText title="What the agent was told" given={given} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** A context package in the very text that an agent reads, with links to what it tells of. */
function PackageText({ title, given }: { title: string; given: Output<"context.preview"> }) {
  const { persona_context: persona, freshness, evidence_context: evidence } = given.package;
  const refs = new Set([
    ...(persona.persona_ref === "any" ? [] : [persona.persona_ref]),
    ...(freshness.stale_if_refs_change ?? []),
    ...evidence.resolved_evidence.flatMap(({ ref }) => ref ?? []),
  ]);
  return (
    <>
      <Section title={title} aside={`About ${count(given.tokens, "token")}`}>
        <pre className="state-package">
          {given.text.split(/(?<=\n)/).map((line, index) => (
            <span key={index} data-starts={line.trimStart()[0]}>
              {line}
            </span>
          ))}
        </pre>
      </Section>
      {refs.size > 0 && (
        <Section title="Drawn from">
          <p className="meta">
            {[...refs].map((ref) => (
              <RefLink key={ref} to={ref} />
            ))}
          </p>
        </Section>
      )}
    </>
  );
}
