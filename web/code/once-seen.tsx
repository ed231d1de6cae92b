import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";

/** Calls `onSeen` once both the start and the end of its content have been on screen. */
export function OnceSeen(props: { onSeen: () => void; children: ReactNode }) {
  const start = useRef<HTMLDivElement>(null);
  const end = useRef<HTMLDivElement>(null);
  const onSeen = useEffectEvent(props.onSeen);

  useEffect(() => {
    const unseen = new Set<Element>([start.current, end.current].filter((edge) => edge !== null));
    const observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) {
        // On a narrow screen, the discussion covers the change.
        if (isIntersecting && !target.closest("[inert]")) unseen.delete(target);
      }
      if (unseen.size > 0) return;
      observer.disconnect();
      onSeen();
    });
    for (const edge of unseen) observer.observe(edge);
    return () => observer.disconnect();
  }, []);

  return (
    <>
      <div ref={start} />
      {props.children}
      <div ref={end} className="end-of-file" />
    </>
  );
}
