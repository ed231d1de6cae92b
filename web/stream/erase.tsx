import "./stream.css";
import { useQuery } from "@tanstack/react-query";
import { Eraser } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action.ts";
import { type Input, type Output, write } from "../api/client.ts";
import { Capped } from "../ui/capped.tsx";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded, Outcome } from "../ui/feedback.tsx";
import { count, shortId } from "../ui/format.ts";
import { Link } from "../ui/link.tsx";
import { Section } from "../ui/page.tsx";

interface EraseProps {
  wanted: Input<"erase.preview">;
  /** What that is, in a word or two. */
  name: string;
}

const LISTED = 20;

export function EraseButton(props: EraseProps & { label?: string }) {
  const [open, setOpen] = useState(false);
  const { label, name } = props;
  return (
    <>
      <Button
        look={label ? "plain" : "quiet"}
        icon={Eraser}
        aria-label={label ?? `Erase ${name}…`}
        onClick={() => setOpen(true)}
      >
        {label ?? "Erase…"}
      </Button>
      {open && <EraseDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function EraseDialog({ wanted, name, onClose }: EraseProps & { onClose: () => void }) {
  const body = JSON.stringify(wanted);
  // It is sent like a write but records nothing, and is asked afresh whenever the log grows.
  const preview = useQuery({
    queryKey: ["live", "erase.preview", body],
    queryFn: () => write("erase.preview", body, crypto.randomUUID()),
    gcTime: 0,
  });
  const erase = useAction("erase", body, onClose);
  const [reason, setReason] = useState("");

  return (
    <Dialog title={`Erase ${name}`} onClose={onClose}>
      <Loaded query={preview}>
        {({ erased, sharedWith, copiedIn }) => (
          <div className="stack erase">
            <p>
              This removes <strong>{count(erased.length, "piece")} of content</strong> for good.
              Events, hashes and signatures stay, and so does anything that has already left this
              store.{sharedWith.length + copiedIn.length === 0 && " No other event shares it."}
            </p>
            <Holders title="These events share it, and lose it too" events={sharedWith} />
            <Holders title="These hold a copy, which goes with it" events={copiedIn} />
            <Outcome action={erase} />
            <div className="inline">
              <input
                className="grow"
                aria-label="Reason"
                placeholder="Reason (optional)"
                value={reason}
                onChange={({ target }) => setReason(target.value)}
              />
              <Button
                look="danger"
                disabled={erase.disabled}
                onClick={() => erase.run({ ...wanted, message: reason.trim() || undefined })}
              >
                Erase for good
              </Button>
            </div>
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

function Holders(props: { title: string; events: Output<"erase.preview">["sharedWith"] }) {
  const { title, events } = props;
  if (events.length === 0) return null;
  return (
    <Section title={title} aside={events.length}>
      <Capped items={events} most={LISTED}>
        {(shown) => (
          <ul className="rows">
            {shown.map(({ id, type }) => (
              <li key={id}>
                <Link className="row mono" href={`/events/${id}`}>
                  <span className="grow">{type}</span> {shortId(id)}
                </Link>
              </li>
            ))}
          </ul>
        )}
      </Capped>
    </Section>
  );
}
