import type { Output } from "../api/client.ts";
import { ButtonLink } from "../ui/link.tsx";
import { itemHref } from "./addresses.ts";

export function EventActions({ event }: { event: Output<"event"> }) {
  if (event.type === "context.given") {
    return <ButtonLink href={`/state/packages/${event.id}`}>Open the package</ButtonLink>;
  }
  if (event.subjectKind !== "state") return null;
  return <ButtonLink href={itemHref(event.subject, event.id)}>Open this version</ButtonLink>;
}
