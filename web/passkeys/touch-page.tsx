import "./passkeys.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleX, Fingerprint } from "lucide-react";
import type { TouchRequest } from "../../src/doors/http/routes.ts";
import { getJson, post } from "../api/client.ts";
import { Button } from "../ui/controls.tsx";
import { Empty, Loaded, Notice, Problem } from "../ui/feedback.tsx";

/** Stands in for the whole workbench while a command in the terminal waits for a touch. */
export function TouchPage() {
  const request = useQuery({
    queryKey: ["touch"],
    queryFn: () => getJson<TouchRequest>("touch"),
    networkMode: "always",
  });
  return (
    <main className="shell padded">
      <h1 className="visually-hidden">Sign with your passkey</h1>
      <Loaded query={request}>{(data) => <Touch {...data} />}</Loaded>
    </main>
  );
}

function Touch({ command, acts, options }: TouchRequest) {
  const { mutate, data, error, isPending } = useMutation({
    networkMode: "always",
    async mutationFn(choice: "signed" | "cancelled") {
      const { touch } = await import("../api/passkey.ts");
      const credential = choice === "signed" ? await touch(options) : undefined;
      if (choice === "signed" && !credential) return "unsigned";
      await post("/api/touch", { credential });
      return choice;
    },
  });
  if (data === "signed")
    return <Empty icon={CircleCheck} title="Signed. Go back to your terminal" />;
  if (data === "cancelled") return <Empty icon={CircleX} title="Cancelled. Nothing was recorded" />;
  return (
    <div className="passkeys touch stack">
      <Empty icon={Fingerprint} title="A command waits for your passkey">
        Sign only if you ran it yourself.
      </Empty>
      <pre>{command}</pre>
      <ul aria-label="What it records">
        {acts.map((words, index) => (
          <li key={index}>{words}</li>
        ))}
      </ul>
      {data === "unsigned" && (
        <Notice tone="warn">No passkey signed it. The command still waits.</Notice>
      )}
      {error && <Problem message="The command has stopped waiting." hint="Run it again." />}
      <div className="inline">
        <Button look="primary" disabled={isPending} onClick={() => mutate("signed")}>
          Sign
        </Button>
        <Button onClick={() => mutate("cancelled")}>Cancel</Button>
      </div>
    </div>
  );
}
