import { Navigate } from "@tanstack/react-router";
import { useRead } from "../api/queries.ts";
import { subjectHref } from "../app/feature.ts";
import { Loaded } from "../ui/feedback.tsx";
import { useUrlQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";

export function FollowPage() {
  const { ref = "", from } = useUrlQuery();
  const query = useRead("state.follow", { ref, from });
  return (
    <Page title="Evidence">
      <Loaded query={query}>
        {({ kind, id }) => (
          <Navigate to="." href={subjectHref(kind, id) ?? `/events/${id}`} replace />
        )}
      </Loaded>
    </Page>
  );
}
