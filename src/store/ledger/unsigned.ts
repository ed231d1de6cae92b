import { program } from "../../base/program.ts";
import { isReadable, type StoredEvent } from "./event.ts";
import type { Ledger } from "./ledger.ts";

/** It wrote unsigned where it could make no key. Every later release signs all that it writes. */
const FIRST_RELEASE = "0.1.0";

const isByLaterRelease = ({ arrival, writer }: StoredEvent) =>
  !arrival && writer.name === program.name && writer.version !== FIRST_RELEASE;

/** How far each log is known to hold nothing that a later release wrote there. */
const searched = new WeakMap<Ledger, Promise<number>>();

/**
 * Whether an event that was written here has lost its signature. An event's own `writer` proves
 * nothing without one, so this goes by all that the log holds up to it.
 */
export async function isStripped(ledger: Ledger, event: StoredEvent): Promise<boolean> {
  if (event.arrival || event.signatures.length > 0) return false;
  const search = async (from: number) => {
    let reached = from;
    if (reached >= event.position) return reached;
    for await (const page of ledger.pages(from)) {
      const later = page.filter(isReadable).find(isByLaterRelease);
      if (later) return later.position - 1;
      reached += page.length;
      if (reached >= event.position) break;
    }
    return reached;
  };
  const reached = (searched.get(ledger) ?? Promise.resolve(0)).catch(() => 0).then(search);
  searched.set(ledger, reached);
  return (await reached) < event.position;
}
