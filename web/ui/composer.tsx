import { Eye, Pencil } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { type Action, isConflict } from "../api/action.ts";
import { Button, IconButton } from "./controls.tsx";
import { Dialog } from "./dialog.tsx";
import { Outcome } from "./feedback.tsx";
import { Markdown } from "./markdown.tsx";
import { readStored, storedKeys, useStored, writeStored } from "./stored.ts";

interface ComposerProps {
  /** Where the text is kept until it is sent or discarded. */
  draft: string;
  label: string;
  submitLabel: string;
  action: Action;
  /** Text that is only white space arrives empty. */
  onSubmit: (text: string) => void;
  /** A second way to send it, beside the first. */
  other?: { submitLabel: string; onSubmit: (text: string) => void };
  /** Shown under the text. While there is one, leaving the form keeps it. */
  attachment?: ReactNode;
  /** Given when the form can be closed. `discarded` is false if its text stays as a draft. */
  onClose?: (discarded: boolean) => void;
  /** A question that must be answered before it is sent. `label` is the yes. */
  confirm?: { title: string; text: string; label: string };
  initialText?: string;
  optional?: boolean;
  disabled?: boolean;
  /** Further fields, shown beside the buttons. */
  children?: ReactNode;
}

let draftToFocus: string | undefined;

/** Focuses a draft's composer now, or once it appears. One that merely scrolls back in does not. */
export function focusDraft(draft: string): void {
  const field = document.getElementById(draft);
  field?.focus();
  if (field instanceof HTMLTextAreaElement) field.selectionStart = field.value.length;
  draftToFocus = field === document.activeElement ? undefined : draft;
}

export function discardDraft(draft: string): void {
  writeStored(`draft:${draft}`, undefined);
}

export function readDraft(draft: string): string | undefined {
  return readStored(`draft:${draft}`);
}

export function draftsUnder(prefix: string): string[] {
  return storedKeys(`draft:${prefix}`).map((key) => key.slice("draft:".length));
}

export function addToDraft(draft: string, text: string): void {
  const earlier = readDraft(draft);
  writeStored(`draft:${draft}`, earlier ? `${earlier}\n\n${text}` : text);
}

function useDraft(draft: string) {
  return useStored<string | undefined>(`draft:${draft}`, undefined);
}

/** For a composer that appears on request, and stays for as long as it holds unsent text. */
export function useOptionalDraft(draft: string) {
  const [typed] = useDraft(draft);
  const [asked, setAsked] = useState(false);
  return {
    draft,
    typed,
    isOpen: asked || typed !== undefined,
    open: () => {
      setAsked(true);
      focusDraft(draft);
    },
    close: () => setAsked(false),
    finish: () => {
      discardDraft(draft);
      setAsked(false);
    },
  };
}

/** The one form for Markdown: comments, replies, answers and decisions. */
export function Composer({ draft, label, action, other, onClose, ...props }: ComposerProps) {
  const [typed, setTyped] = useDraft(draft);
  const [previewing, setPreviewing] = useState(false);
  const [asking, setAsking] = useState(false);
  const text = typed ?? props.initialText ?? "";
  const blank = text.trim() === "";
  const ready = !action.disabled && !props.disabled && (props.optional || !blank);

  useEffect(() => {
    // A composer inside a diff cannot take the focus until the diff has drawn its line.
    let frame = 0;
    (function claimFocus() {
      if (draftToFocus !== draft) return;
      focusDraft(draft);
      frame = requestAnimationFrame(claimFocus);
    })();
    return () => cancelAnimationFrame(frame);
  }, [draft]);

  function submit(send = props.onSubmit) {
    if (!ready) return;
    if (props.confirm && !asking) return setAsking(true);
    setAsking(false);
    setPreviewing(false);
    send(blank ? "" : text);
  }

  function close(discarded: boolean) {
    if (discarded) discardDraft(draft);
    action.dismiss();
    onClose?.(discarded);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || (asking && props.confirm)) return;
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) submit();
    if (event.key !== "Escape" || action.busy) return;
    event.preventDefault();
    if (event.target instanceof HTMLElement) event.target.blur();
    close(blank && !props.attachment);
  }

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- keys bubble up from its fields
    <div
      className="composer"
      role="group"
      aria-label={`${label} form`}
      onKeyDown={onKeyDown}
      onChange={() => isConflict(action.progress) || action.dismiss()}
    >
      {previewing ? (
        <Markdown text={text} />
      ) : (
        <textarea
          id={draft}
          aria-label={label}
          placeholder={`${label}…`}
          value={text}
          readOnly={action.busy}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      {props.attachment}
      <Outcome action={action} />
      <div className="composer-actions">
        <IconButton
          icon={previewing ? Pencil : Eye}
          label={previewing ? "Write" : "Preview Markdown"}
          disabled={blank && !previewing}
          onClick={() => setPreviewing(!previewing)}
        />
        {props.children}
        <span className="composer-buttons">
          {onClose && (
            <Button look="quiet" disabled={action.busy} onClick={() => close(true)}>
              {blank ? "Cancel" : "Discard"}
            </Button>
          )}
          {other && (
            <Button disabled={!ready} onClick={() => submit(other.onSubmit)}>
              {other.submitLabel}
            </Button>
          )}
          <Button
            look="primary"
            title="Ctrl or ⌘ + Enter"
            disabled={!ready}
            onClick={() => submit()}
          >
            {props.submitLabel}
          </Button>
        </span>
      </div>
      {asking && props.confirm && (
        <Dialog title={props.confirm.title} onClose={() => setAsking(false)}>
          <div className="stack">
            <p>{props.confirm.text}</p>
            <span className="composer-buttons">
              <Button onClick={() => setAsking(false)}>Go back</Button>
              <Button look="danger" disabled={!ready} onClick={() => submit()}>
                {props.confirm.label}
              </Button>
            </span>
          </div>
        </Dialog>
      )}
    </div>
  );
}
