import { unlessUnavailable } from "../../base/errors.ts";
import { isTextRef, refsIn } from "../../store/ledger/content.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import { excerpt } from "../../store/views/full-text.ts";
import type { EventType, Workspace } from "../../store/workspace/workspace.ts";

/** Any event in words: as its type says, else from the text that it names. */

export async function typeOf(
  workspace: Workspace,
  event: LedgerEvent,
): Promise<EventType | undefined> {
  return (await workspace.catalogue()).events.find(({ type }) => type === event.type);
}

export async function headlineOf(workspace: Workspace, event: LedgerEvent): Promise<string> {
  const own = await unlessUnavailable(
    (await typeOf(workspace, event))?.headline?.(event, workspace),
  );
  return excerpt(own ?? (await workspace.ledger.text(textRefs(event)[0])) ?? "");
}

export async function searchTextOf(workspace: Workspace, event: LedgerEvent): Promise<string> {
  const own = await unlessUnavailable(
    (await typeOf(workspace, event))?.searchText?.(event, workspace),
  );
  return (
    own ?? (await Promise.all(textRefs(event).map((ref) => workspace.ledger.text(ref)))).join("\n")
  );
}

function textRefs({ payload }: LedgerEvent) {
  return refsIn(payload)
    .map(({ ref }) => ref)
    .filter(isTextRef);
}
