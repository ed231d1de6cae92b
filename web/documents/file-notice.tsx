import { useQuery } from "@tanstack/react-query";
import { useAction } from "../api/action.ts";
import { read } from "../api/client.ts";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome } from "../ui/feedback.tsx";
import { ButtonLink } from "../ui/link.tsx";

/** Says where a document's file differs from its head. A shared server has no such file. */
export function FileNotice({ documentId }: { documentId: string }) {
  const { data: file } = useQuery({
    queryKey: ["live", "file", documentId],
    queryFn: ({ signal }) => read("doc.file", { document: documentId }, signal),
    // No event says that an editor has saved the file.
    refetchOnWindowFocus: "always",
    refetchOnMount: "always",
  });
  const write = useAction("doc.write", documentId);
  if (!file?.state || file.state === "current") return null;

  const { state, path, proposalId } = file;
  const words = {
    behind: "is behind this document.",
    missing: "is gone.",
    proposed: "holds the text of a proposal that is not settled.",
    changed: "has changes that this document lacks.",
  };
  const way = proposalId ? (
    <ButtonLink href={`/proposals/${proposalId}`}>Open the proposal</ButtonLink>
  ) : (
    state !== "changed" && (
      <Button disabled={write.disabled} onClick={() => write.run({ document: documentId })}>
        Write the file
      </Button>
    )
  );
  return (
    <>
      <Notice tone="warn" action={way}>
        <code>{path}</code> {words[state]}{" "}
        {state === "changed" && (
          <>
            <code>countersign doc import</code> records them.
          </>
        )}
      </Notice>
      <Outcome action={write} />
    </>
  );
}
