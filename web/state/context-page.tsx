import { useRead } from "../api/queries.ts";
import { Loaded } from "../ui/feedback.tsx";
import { useUrlQuery } from "../ui/link.tsx";
import { FocusForm, useFocus } from "./focus-form.tsx";
import { PackageText } from "./package-text.tsx";
import { StatePage } from "./state-page.tsx";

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
