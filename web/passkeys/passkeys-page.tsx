import "./passkeys.css";
import { useMutation } from "@tanstack/react-query";
import { Fingerprint } from "lucide-react";
import { useEffect } from "react";
import { type Output, Refusal, write } from "../api/client.ts";
import { refresh, useRead } from "../api/queries.ts";
import { isShared } from "../api/server.ts";
import { session } from "../api/session.ts";
import { moveToLocalhost, mustMove } from "../app/localhost.ts";
import { forShell } from "../review/provenance.tsx";
import { Button } from "../ui/controls.tsx";
import { Failure, Loaded, Notice, Problem, Reasons } from "../ui/feedback.tsx";
import { Badge } from "../ui/labels.tsx";
import { Page, Section } from "../ui/page.tsx";

type Listed = Output<"passkey.list">;

export function PasskeysPage() {
  const listed = useRead("passkey.list", mustMove ? undefined : {});
  useEffect(() => {
    if (mustMove) void moveToLocalhost(new URL(location.href));
  }, []);
  return (
    <Page title="Passkeys">
      <div className="passkeys stack">
        <p>
          With a passkey, a touch signs each of your decisions. An agent can use your name and read
          your key file, but it cannot make that signature.
        </p>
        <Loaded query={listed}>{(data) => <Passkeys {...data} />}</Loaded>
      </div>
    </Page>
  );
}

function Passkeys({ passkeys, ref: pinned, required }: Listed) {
  const existing = passkeys.map(({ id }) => id);
  const adding = useMutation({ mutationFn: () => add(existing), networkMode: "always" });
  const refusal = session.refused["passkey.register"];
  return (
    <>
      {passkeys.map(({ id, site, committed }) => (
        <div key={id} className="inline">
          <Fingerprint />
          <code>{id.slice(0, 10)}</code>
          <span className="muted truncate">for {site}</span>
          <Badge tone={committed ? "good" : "warn"}>
            {committed ? "Enrolled" : "Not on the pinned ref"}
          </Badge>
        </div>
      ))}
      <div>
        <Button
          look="primary"
          disabled={adding.isPending || !!refusal}
          // The second click of a double click can come before the button is disabled.
          onClick={({ detail }) => detail < 2 && adding.mutate()}
        >
          Add a passkey
        </Button>
      </div>
      <Reasons reasons={[refusal]} />
      {adding.error && <NotAdded error={adding.error} />}
      {isShared && adding.data && (
        <Notice tone="accent">
          <p>
            Run this in your clone, and commit it. The passkey works once that is on{" "}
            {pinned ? <code>{pinned}</code> : "a ref that the operator has pinned"} on this server.
          </p>
          <pre>{`countersign key enroll ${forShell(session.actor)} ${adding.data}`}</pre>
        </Notice>
      )}
      {!isShared && passkeys.some(({ committed }) => !committed) && (
        <Notice tone="accent">
          <p>
            Commit the folder <code>.countersign</code>, and get it onto{" "}
            {pinned ? <code>{pinned}</code> : "a protected branch. Then pin that:"}
          </p>
          {!pinned && <pre>countersign trust pin origin/main</pre>}
        </Notice>
      )}
      <Section
        title={
          required ? "This project requires a passkey" : "This project does not require a passkey"
        }
      >
        {required ? (
          <p>Decisions, answers, policies and erasures count only with one.</p>
        ) : passkeys.length === 0 ? (
          <p>Once you have added one, you can require it.</p>
        ) : (
          <>
            <p>A decision counts without one too. To change that, run this and commit it:</p>
            <pre>countersign trust require-passkey</pre>
          </>
        )}
      </Section>
    </>
  );
}

/** Both writes are safe to repeat, and neither enters the ledger. */
async function add(existing: string[]): Promise<string> {
  const { createPasskey } = await import("../api/passkey.ts");
  const name = `${session.actor.replace(/^person:/, "")} in ${session.name}`;
  const made = await createPasskey(name, existing);
  const { key } = await write("passkey.register", JSON.stringify(made), crypto.randomUUID());
  if (!isShared) await write("passkey.enroll", JSON.stringify({ key }), crypto.randomUUID());
  await refresh();
  return key;
}

function NotAdded({ error }: { error: Error }) {
  if (error instanceof Refusal || error instanceof TypeError) return <Failure error={error} />;
  const hints: Record<string, string> = {
    InvalidStateError: "This device already holds one of yours. Use another device.",
    NotAllowedError: "The prompt was cancelled, or the device cannot verify you.",
  };
  return <Problem message="No passkey was added." hint={hints[error.name] ?? error.message} />;
}
