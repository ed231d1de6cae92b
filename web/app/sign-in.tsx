import { KeyRound } from "lucide-react";
import { Refusal } from "../api/client.ts";
import { Empty, Failure } from "../ui/feedback.tsx";

/** Stands in for the whole workbench when there is no session. */
export function SignIn({ error }: { error: unknown }) {
  return (
    <main className="shell padded">
      <h1 className="visually-hidden">Countersign</h1>
      {error instanceof Refusal && error.status === 401 ? (
        <Empty icon={KeyRound} title="Sign in from your terminal" command="open">
          Run this in your project. It opens the workbench with you signed in.
        </Empty>
      ) : (
        <Failure error={error} retry={() => location.reload()} />
      )}
    </main>
  );
}
