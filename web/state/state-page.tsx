import "./state.css";
import type { ReactNode } from "react";
import { Segmented } from "../ui/controls.tsx";
import { useGo } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";

const PARTS: [href: string, label: string][] = [
  ["/state", "Records"],
  ["/state?show=action", "Actions"],
  ["/state?show=policy", "Policies"],
  ["/state/brief", "Brief"],
  ["/state/context", "Context"],
];

/** The frame of the lists, the brief and the preview. `part` is the address of its tab. */
export function StatePage({ part, children }: { part: string; children: ReactNode }) {
  const go = useGo();
  const tabs = <Segmented label="Part to show" value={part} options={PARTS} onChange={go} />;
  return (
    <Page title="State" tools={tabs}>
      {children}
    </Page>
  );
}
