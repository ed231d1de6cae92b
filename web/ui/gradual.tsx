import { type ReactNode, useEffect, useRef, useState } from "react";

const LINE_PX = 22;

/** Holds the place of about `lines` lines, and draws them once they come near the screen. */
export function Gradual(props: { lines: number; now: boolean; children: () => ReactNode }) {
  const place = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(props.now);
  // What has been drawn stays, whatever `now` says later.
  if (props.now && !near) setNear(true);
  const drawn = near || props.now;
  useEffect(() => {
    if (drawn || !place.current) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setNear(true),
      { root: place.current.closest(".page, .review-body, .file-list"), rootMargin: "1500px" },
    );
    observer.observe(place.current);
    return () => observer.disconnect();
  }, [drawn]);
  return drawn ? props.children() : <div ref={place} style={{ height: props.lines * LINE_PX }} />;
}

/** Consecutive items, in groups that each weigh about `weight`. */
export function batches<Item>(items: Item[], weigh: (item: Item) => number, weight: number) {
  const groups: Item[][] = [];
  let room = 0;
  for (const item of items) {
    if (room <= 0) {
      groups.push([]);
      room = weight;
    }
    groups.at(-1)?.push(item);
    room -= weigh(item);
  }
  return groups;
}
