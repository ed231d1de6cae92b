import { type ReactNode, useLayoutEffect, useRef } from "react";
import { useTitle } from "./title.ts";
import { useVisit } from "./visit.ts";

/** A page with a heading, its `tools` beside it, and a body that scrolls. */
export function Page(props: { title: string; tools?: ReactNode; children: ReactNode }) {
  useTitle(props.title);
  const pane = useKeptScroll();
  return (
    <div className="page" ref={pane}>
      <header className="page-header">
        <h1>{props.title}</h1>
        {props.tools && <div className="page-tools">{props.tools}</div>}
      </header>
      {props.children}
    </div>
  );
}

/** Back returns to where the page was scrolled, as soon as nothing in it is loading. */
function useKeptScroll() {
  const pane = useRef<HTMLDivElement>(null);
  const visit = useVisit();
  useLayoutEffect(() => {
    const element = pane.current;
    if (!element) return undefined;
    const save = () => Object.assign(visit, { scrollTop: element.scrollTop });
    const restore = () => {
      if (element.querySelector(".loading")) return;
      loading.disconnect();
      element.scrollTop = visit.scrollTop ?? element.scrollTop;
      element.addEventListener("scroll", save);
    };
    const loading = new MutationObserver(restore);
    loading.observe(element, { childList: true, subtree: true });
    restore();
    return () => {
      loading.disconnect();
      element.removeEventListener("scroll", save);
    };
  }, [visit]);
  return pane;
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
