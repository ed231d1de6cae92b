import type { Output } from "../api/client.ts";
import { Link } from "../ui/link.tsx";
import { itemHref } from "./addresses.ts";

export function EventActions({ event }: { event: Output<"event"> }) {
  if (event.type === "context.given") {
    return (
      <Link className="button" href={`/state/packages/${event.id}`}>
        Open the package
      </Link>
    );
  }
  if (event.subjectKind !== "state") return null;
  return (
    <Link className="button" href={itemHref(event.subject, event.id)}>
      Open this version
    </Link>
  );
}
