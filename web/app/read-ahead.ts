import { inReadingOrder } from "../../src/kinds/code/brief/order.ts";
import { read, readText } from "../api/client.ts";
import { readKey, textKey } from "../api/keys.ts";
import {
  type FileChange,
  fileListInput,
  foldReason,
  formOf,
  storedRefs,
} from "../code/file-facts.ts";

export interface Ahead {
  results: [key: unknown[], result: unknown][];
  /** The file at the top of the change. Its texts are among the results. */
  firstFile?: FileChange;
}

/**
 * `countersign review` opens the workbench on a proposal. This reads what its first screen shows
 * while the rest of the code loads, so it must import nothing large.
 */
export async function readAhead(): Promise<Ahead> {
  const id = /^\/proposals\/(\w+)$/.exec(location.pathname)?.[1];
  const query = new URLSearchParams(location.search);
  const ahead: Ahead = { results: [] };
  if (!id || query.has("comment")) return ahead;
  try {
    const proposal = await read("proposal", { id, revision: query.get("revision") ?? undefined });
    const { kind, placedIn: revision, lastReviewed } = proposal;
    ahead.results.push([readKey("proposal", { id, revision }), proposal]);
    history.replaceState(history.state, "", `?revision=${revision}`);
    if (kind !== "code") return ahead;

    const since = lastReviewed === revision ? undefined : (lastReviewed ?? undefined);
    const input = fileListInput(revision, since);
    const list = await read("code.files", input);
    ahead.results.push([readKey("code.files", input, true), list]);
    const file = inReadingOrder(list.files).find(
      (each) => formOf(each) === "text" && !foldReason(each),
    );
    if (!file) return ahead;

    await Promise.all(
      storedRefs(file).map(async (ref) => ahead.results.push([textKey(ref), await readText(ref)])),
    );
    return { ...ahead, firstFile: file };
  } catch {
    // The page reads it again, and says what failed.
    return ahead;
  }
}
