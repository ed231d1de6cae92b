import "./shell.css";
import { Outlet, useLocation } from "@tanstack/react-router";
import { Fingerprint, Keyboard } from "lucide-react";
import { useEffect, useState } from "react";
import { SIGNED_OUT } from "../api/client.ts";
import { useLiveUpdates } from "../api/live.ts";
import { howToReach, isShared } from "../api/server.ts";
import { session } from "../api/session.ts";
import { SearchBox } from "../search/search-box.tsx";
import { IconButton } from "../ui/controls.tsx";
import { Notice } from "../ui/feedback.tsx";
import { useShortcuts } from "../ui/keys.ts";
import { Actor, InlineCode } from "../ui/labels.tsx";
import { Link, useGo } from "../ui/link.tsx";
import { installed } from "./feature.ts";
import mark from "./mark.svg?inline";
import { ShortcutsDialog } from "./shortcuts-dialog.tsx";
import { SignOut } from "./sign-out.tsx";

export function Shell() {
  const navigation = installed.flatMap((feature) => feature.navigation ?? []);
  const connected = useLiveUpdates();
  const { pathname } = useLocation();
  const go = useGo();
  const [helping, setHelping] = useState(false);

  // Loading again drops all that was read, and shows the sign-in page at the same address.
  useEffect(() => {
    const reload = () => location.reload();
    addEventListener(SIGNED_OUT, reload, { once: true });
    return () => removeEventListener(SIGNED_OUT, reload);
  }, []);

  useShortcuts("Everywhere", [
    ...navigation.map(({ key, label, href }) => ({
      keys: `g ${key}`,
      label: `Go to ${label}`,
      run: () => go(href),
    })),
    { keys: "?", label: "Show these shortcuts", run: () => setHelping(true) },
  ]);

  const isCurrent = (href: string, also: string[] = []) =>
    [href, ...also].some((path) => pathname === path || pathname.startsWith(`${path}/`));

  return (
    <div className="shell">
      <header className="top-bar">
        <span className="project">
          <img src={mark} alt="Countersign" width={20} height={20} />
          <strong className="truncate wide-only">{session.name}</strong>
        </span>
        <nav aria-label="Workbench">
          {navigation.map(({ label, href, icon: Icon, also, Count }) => (
            <Link key={href} href={href} aria-current={isCurrent(href, also) ? "page" : undefined}>
              <Icon />
              <span className="nav-label">{label}</span>
              {Count && <Count />}
            </Link>
          ))}
        </nav>
        <SearchBox />
        <IconButton icon={Fingerprint} label="Passkeys" onClick={() => go("/passkeys")} />
        <span className="inline muted wide-only">
          <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => setHelping(true)} />
          <Actor actor={session.actor} />
        </span>
        {isShared && <SignOut />}
      </header>
      <main>
        {!connected && (
          <Notice tone="warn">
            The server is out of reach, so this page may be behind. Your drafts are kept.{" "}
            <InlineCode text={howToReach} />
          </Notice>
        )}
        <Outlet />
      </main>
      {helping && <ShortcutsDialog onClose={() => setHelping(false)} />}
    </div>
  );
}
