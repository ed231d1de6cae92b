import { FilePlus } from "lucide-react";
import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { Button } from "../ui/controls.tsx";
import { Outcome } from "../ui/feedback.tsx";
import { ButtonLink, useGo } from "../ui/link.tsx";

export function EventActions({ event }: { event: Output<"event"> }) {
  const go = useGo();
  const create = useAction("doc.new", event.id, ({ documentId }) => go(`/documents/${documentId}`));
  const input = { title: `Notes on ${event.headline || event.type}`, from: event.id };
  return (
    <>
      <Outcome action={create} />
      <Button icon={FilePlus} disabled={create.disabled} onClick={() => create.run(input)}>
        New document
      </Button>
      {event.type.startsWith("run.") && (
        <ButtonLink href={`/runs/${event.subject}`}>Open the run</ButtonLink>
      )}
    </>
  );
}
