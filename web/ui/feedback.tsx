import { CircleAlert, Info, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Action } from "../api/action.ts";
import { Refusal } from "../api/client.ts";
import { howToReach } from "../api/server.ts";
import { Button } from "./controls.tsx";
import { hintForPage } from "./hint.ts";
import { InlineCode } from "./labels.tsx";

const noticeIcons = { accent: Info, warn: TriangleAlert, bad: CircleAlert };

export function Notice(props: {
  tone: keyof typeof noticeIcons;
  action?: ReactNode;
  children: ReactNode;
}) {
  const Icon = noticeIcons[props.tone];
  return (
    <div className="notice" data-tone={props.tone} role={props.tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div className="grow">{props.children}</div>
      {props.action}
    </div>
  );
}

/** An error as the server words it: what happened, then the way out. */
export function Problem(props: { message: string; hint: string; action?: ReactNode }) {
  return (
    <Notice tone="bad" action={props.action}>
      <strong>{props.message}</strong> <InlineCode text={hintForPage(props.hint)} />
    </Notice>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?: () => unknown }) {
  const [message, hint] =
    error instanceof Refusal
      ? [error.message, error.hint]
      : ["The server did not answer.", howToReach];
  // Asking again does not change a refusal.
  const mayPass = !(error instanceof Refusal) || error.status === 429 || error.status >= 500;
  const again = retry && mayPass && <Button onClick={() => retry()}>Try again</Button>;
  return <Problem message={message} hint={hint} action={again} />;
}

/** What became of a write. It belongs right beside the control that made it. */
export function Outcome({ action }: { action: Action }) {
  const { progress } = action;
  switch (progress.phase) {
    case "refused":
      return <Failure error={progress.refusal} />;
    case "checking":
      return <Notice tone="warn">No answer came. Asking the server what happened…</Notice>;
    case "unsent":
      return <Notice tone="warn">That was not recorded. It is safe to send it again.</Notice>;
    case "unknown":
      return (
        <Notice
          tone="warn"
          action={<Button onClick={() => action.checkAgain()}>Check again</Button>}
        >
          The server cannot be reached, so this may or may not be recorded.
        </Notice>
      );
    default:
      return <Reasons reasons={[action.refusal]} />;
  }
}

/** Why the buttons beside it are disabled. */
export function Reasons({ reasons }: { reasons: (string | undefined)[] }) {
  const text = [...new Set(reasons)].join(" ").trim();
  if (!text) return null;
  return (
    <p className="reasons" role="status">
      {text}
    </p>
  );
}

/** Shows a read's data once there is any, and keeps showing it if a later refresh fails. */
export function Loaded<Data>(props: {
  query: { data: Data | undefined; error: unknown; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}) {
  const { data, error, refetch } = props.query;
  if (data !== undefined) return props.children(data);
  return error ? <Failure error={error} retry={refetch} /> : <Loading />;
}

export function Loading() {
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}

/** `command` is what to run next, without the program's name. */
export function Empty(props: {
  icon: LucideIcon;
  title: string;
  command?: string;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <props.icon />
      <h2>{props.title}</h2>
      {props.children && <p>{props.children}</p>}
      {props.command && <pre>countersign {props.command}</pre>}
    </div>
  );
}

export function NoMatch() {
  return (
    <Empty icon={SearchX} title="Nothing matches">
      Try fewer words or filters.
    </Empty>
  );
}
