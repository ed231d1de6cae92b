import { unlessUnavailable } from "../../base/errors.ts";
import { isTextRef, refsIn } from "../../store/ledger/content.ts";
import type { Fact } from "../../store/ledger/event.ts";
import { excerpt } from "../../store/views/full-text.ts";
import type { EventType } from "../../store/workspace/feature.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";

/** Any event in words: as its type says, else from the text that it names. */

export async function typeOf(workspace: Workspace, fact: Fact): Promise<EventType | undefined> {
  return (await workspace.catalogue()).events.find(({ type }) => type === fact.type);
}

export async function headlineOf(workspace: Workspace, fact: Fact): Promise<string> {
  const own = await unlessUnavailable((await typeOf(workspace, fact))?.headline?.(fact, workspace));
  return excerpt(own ?? (await workspace.ledger.text(textRefs(fact)[0])) ?? "");
}

export async function searchTextOf(workspace: Workspace, fact: Fact): Promise<string> {
  const own = await unlessUnavailable(
    (await typeOf(workspace, fact))?.searchText?.(fact, workspace),
  );
  return (
    own ?? (await Promise.all(textRefs(fact).map((ref) => workspace.ledger.text(ref)))).join("\n")
  );
}

function textRefs({ payload }: Fact) {
  return refsIn(payload)
    .map(({ ref }) => ref)
    .filter(isTextRef);
}
