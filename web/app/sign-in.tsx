import { Fingerprint, KeyRound } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import { post, Refusal, signIn } from "../api/client.ts";
import { isShared } from "../api/server.ts";
import { Button } from "../ui/controls.tsx";
import { Empty, Failure } from "../ui/feedback.tsx";

const focus = (field: HTMLElement | null) => field?.focus();

/** Stands in for the whole workbench when there is no session. */
export function SignIn({ error }: { error: unknown }) {
  const isRefused = error instanceof Refusal && [401, 403].includes(error.status);
  return (
    <main className="shell padded">
      <h1 className="visually-hidden">Countersign</h1>
      {!isRefused ? (
        <Failure error={error} retry={() => location.reload()} />
      ) : isShared ? (
        <TokenForm refusal={error} />
      ) : (
        <Empty icon={KeyRound} title="Sign in from your terminal" command="open">
          {error.message} Run this in your project:
        </Empty>
      )}
    </main>
  );
}

function TokenForm({ refusal }: { refusal: Refusal }) {
  const [token, setToken] = useState("");
  const [failure, setFailure] = useState<unknown>();
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    signIn(token).then(() => location.reload(), setFailure);
  }
  return (
    <form className="sign-in stack" onSubmit={submit}>
      <Empty icon={KeyRound} title="Sign in to Countersign">
        {failure === undefined && `${refusal.message} The server's operator can give you a token.`}
      </Empty>
      <label>
        Token
        <input
          type="password"
          autoComplete="current-password"
          required
          ref={focus}
          value={token}
          onChange={({ target }) => {
            setToken(target.value);
            setFailure(undefined);
          }}
        />
      </label>
      {failure !== undefined && <Failure error={failure} />}
      <Button type="submit" look="primary">
        Sign in
      </Button>
      <Button icon={Fingerprint} onClick={() => signInWithPasskey().catch(setFailure)}>
        Use a passkey
      </Button>
    </form>
  );
}

async function signInWithPasskey(): Promise<void> {
  const { touch } = await import("../api/passkey.ts");
  const options = await (await post("/sign-in/challenge", {})).json();
  const credential = await touch(options);
  if (!credential) return;
  await signIn({ challenge: options.challenge, credential });
  location.reload();
}
