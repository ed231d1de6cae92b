import { useRead } from "../api/queries.ts";
import { Loaded, Notice } from "../ui/feedback.tsx";
import { usePathId } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { PackageText } from "./package-text.tsx";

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
