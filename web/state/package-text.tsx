import "./state.css";
import type { Output } from "../api/client.ts";
import { count } from "../ui/format.ts";
import { Section } from "../ui/page.tsx";
import { RefLink } from "./value.tsx";

/** A context package in the very text that an agent reads, with links to what it tells of. */
export function PackageText({ title, given }: { title: string; given: Output<"context.preview"> }) {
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
