import { useAction } from "../api/action.ts";
import { useRead } from "../api/queries.ts";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";

export function WebhookNotice() {
  const webhook = useRead("webhook.status", {}, { polled: true }).data;
  const deliver = useAction("webhook.deliver", "inbox");
  if (!webhook?.failure) return null;
  const { state, origin, pending, failure } = webhook;
  return (
    <>
      <Notice
        tone={state === "failed" ? "bad" : "warn"}
        action={
          <Button disabled={deliver.disabled} onClick={() => deliver.run({})}>
            Try now
          </Button>
        }
      >
        <strong>The webhook {state === "failed" ? "has stopped" : "is retrying"}:</strong>{" "}
        {failure.error} from {origin}, after {count(failure.attempts, "attempt")}.{" "}
        {count(pending, "event")} to deliver.
      </Notice>
      <Outcome action={deliver} />
    </>
  );
}
