import type { ReactNode } from "react";

import { useTitle } from "./title.ts";

/** A page with a heading, its `tools` beside it, and a body that scrolls. */
export function Page(props: { title: string; tools?: ReactNode; children: ReactNode }) {
  useTitle(props.title);
  return (
    <div className="page">
      <header className="page-header">
        <h1>{props.title}</h1>
        {props.tools && <div className="page-tools">{props.tools}</div>}
      </header>
      {props.children}
    </div>
  );
}

export function Section(props: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className="section">
      <header>
        <h2>{props.title}</h2>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}
