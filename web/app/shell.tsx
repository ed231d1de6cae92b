import "./shell.css";
import { Outlet, useLocation } from "@tanstack/react-router";
import { Keyboard } from "lucide-react";
import { useState } from "react";
import { useLiveUpdates } from "../api/live.ts";
import { session } from "../api/session.ts";
import { SearchBox } from "../search/search-box.tsx";
import { IconButton } from "../ui/controls.tsx";
import { Notice } from "../ui/feedback.tsx";
import { useShortcuts } from "../ui/keys.ts";
import { Actor } from "../ui/labels.tsx";
import { Link, useGo } from "../ui/link.tsx";
import { installed } from "./feature.ts";
import mark from "./mark.svg?inline";
import { ShortcutsDialog } from "./shortcuts-dialog.tsx";

export function Shell() {
  const navigation = installed.flatMap((feature) => feature.navigation ?? []);
  const connected = useLiveUpdates();
  const { pathname } = useLocation();
  const go = useGo();
  const [helping, setHelping] = useState(false);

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
        <span className="inline muted wide-only">
          <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => setHelping(true)} />
          <Actor actor={session.actor} />
        </span>
      </header>
      <main>
        {!connected && (
          <Notice tone="warn">
            The server is out of reach, so this page may be behind. Your drafts are kept. If it has
            stopped, run <code>countersign open</code>.
          </Notice>
        )}
        <Outlet />
      </main>
      {helping && <ShortcutsDialog onClose={() => setHelping(false)} />}
    </div>
  );
}
