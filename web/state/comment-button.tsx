import { MessageSquarePlus } from "lucide-react";
import { useReview } from "../review/context.ts";
import { type Place } from "../review/model.ts";
import { IconButton } from "../ui/controls.tsx";

export function CommentButton({ on, ...place }: { on: string } & Omit<Place, "revisionId">) {
  const { revision, openForm } = useReview();
  return (
    <IconButton
      data-stop
      icon={MessageSquarePlus}
      label={`Comment on ${on}`}
      onClick={() => openForm({ revisionId: revision.id, ...place })}
    />
  );
}
