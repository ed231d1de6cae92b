import { useCallback, useSyncExternalStore } from "react";
import { session } from "../api/session.ts";

/** Parsed values. They also carry a page on when the browser's storage is full. */
const values = new Map<string, unknown>();
const listeners = new Set<() => void>();

// Two stores can be served from one port on different days, and two people can share a browser.
const nameOf = (key: string) => `countersign:${session.storeId}/${session.actor}:${key}`;

/** What was stored under nobody's name goes to the person who is signed in. */
export function claimUnowned(): void {
  const unowned = `countersign:${session.storeId}:`;
  for (const name of Object.keys(localStorage).filter((each) => each.startsWith(unowned))) {
    const value = JSON.parse(localStorage.getItem(name) ?? "null");
    localStorage.removeItem(name);
    writeStored(name.slice(unowned.length), value);
  }
}

window.addEventListener("storage", ({ key }) => {
  if (key === null) values.clear();
  else values.delete(key);
  for (const listener of listeners) listener();
});

export function readStored<Value>(key: string): Value | undefined {
  const name = nameOf(key);
  if (!values.has(name)) values.set(name, JSON.parse(localStorage.getItem(name) ?? "null"));
  return (values.get(name) ?? undefined) as Value | undefined;
}

export function writeStored(key: string, value: unknown): void {
  const name = nameOf(key);
  values.set(name, value);
  try {
    if (value === undefined) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
  } catch {
    window.addEventListener("beforeunload", warnBeforeLeaving);
  }
  for (const listener of listeners) listener();
}

/** State that outlives the page and is shared by its tabs. Setting `undefined` forgets it. */
export function useStored<Value>(
  key: string,
  fallback: Value,
): [Value, (value: Value | undefined) => void] {
  const stored = useSyncExternalStore(subscribe, () => readStored<Value>(key));
  return [stored ?? fallback, useCallback((value) => writeStored(key, value), [key])];
}

export function storedKeys(prefix: string): string[] {
  const names = new Set([...Object.keys(localStorage), ...values.keys()]);
  const found = [...names].filter((name) => name.startsWith(nameOf(prefix)));
  return found.map((name) => name.slice(nameOf("").length)).sort();
}

/** Plain data worked out from any number of stored values, and kept current. */
export function useStoredView<Value>(read: () => Value): Value {
  return JSON.parse(useSyncExternalStore(subscribe, () => JSON.stringify(read())));
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function warnBeforeLeaving(event: BeforeUnloadEvent): void {
  event.preventDefault();
}
