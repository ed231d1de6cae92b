import { Bot, Plug, Scale, User } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { formatAge, formatTime } from "./format.ts";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

export function Badge(props: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className="badge" data-tone={props.tone ?? "neutral"} title={props.title}>
      {props.children}
    </span>
  );
}

const actorIcons = [
  { role: "agent", Icon: Bot },
  { role: "source", Icon: Plug },
  { role: "policy", Icon: Scale },
];

export function Actor({ actor }: { actor: string }) {
  const [role = "", ...name] = actor.split(":");
  const { Icon } = actorIcons.find((each) => each.role === role) ?? { Icon: User };
  return (
    <span className="actor" title={actor}>
      <Icon role="img" aria-hidden={false} aria-label={role} />
      <span className="truncate">{name.join(":")}</span>
    </span>
  );
}

export function Time({ at }: { at: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  // Setting up a date format would hold back the first paint, so the tooltip waits for the pointer.
  return (
    <time
      dateTime={at}
      onPointerEnter={({ currentTarget }) => currentTarget.setAttribute("title", formatTime(at))}
    >
      {formatAge(new Date(at), now)}
    </time>
  );
}

/** Plain text in which only `backticks` mean anything. */
export function InlineCode(props: { text: string; draw?: (part: string) => ReactNode }) {
  const { text, draw = (part) => part } = props;
  return text
    .split(/`([^`\n]+)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{draw(part)}</code> : draw(part)));
}
