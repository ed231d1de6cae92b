import { useEffect } from "react";
import { useAction } from "../api/action.ts";
import { readStored, useStored } from "../ui/stored.ts";
import { isSettled, type Merging } from "./merging.tsx";
import type { Document } from "./model.ts";

interface Draft extends Merging {
  /** The version that the writer started from, wherever the head is by now. */
  base: string;
  joins: string[];
}

export type Drafting = ReturnType<typeof useDraft>;

/** Unsaved work on a document. The browser keeps it until a head holds the same text. */
export function useDraft(document: Document) {
  const { documentId, versionId, title, body, competing } = document;
  const key = `document:${documentId}`;
  const [stored, store] = useStored<Draft | undefined>(key, undefined);

  const isJoining = stored?.joins.some((id) => document.heads.includes(id)) && competing.length > 0;
  const isSaved = [document, ...competing].some(
    (head) => !isJoining && head.title === stored?.title && head.body === stored.body,
  );
  useEffect(() => {
    if (isSaved) store(undefined);
  }, [isSaved, store]);

  // Whatever was typed while the save was on its way now follows the saved version.
  const action = useAction("doc.save", documentId, (saved, sent) => {
    const typed = readStored<Draft>(key);
    const hasMore = typed && (typed.title !== sent.title || typed.body !== sent.body);
    store(hasMore ? { ...typed, base: saved.versionId, joins: [] } : undefined);
  });

  const draft = isSaved ? undefined : stored;
  const text = draft ?? { base: versionId, joins: [], title, body };
  // The editor may have handed over more since this render.
  const latest = () => readStored<Draft>(key) ?? text;
  const canSave = draft !== undefined && !action.disabled && (!isJoining || isSettled(draft));

  function save() {
    // The server trims a title, and the draft is forgotten only once it equals what was saved.
    const { titles, ...sent } = { ...latest(), title: latest().title.trim() };
    store({ ...sent, titles });
    action.run({ document: documentId, ...sent });
  }
  return {
    text,
    isDirty: draft !== undefined,
    canSave,
    action,
    edit: (changes: Partial<Draft>) => store({ ...latest(), ...changes }),
    discard: () => store(undefined),
    save: () => canSave && save(),
  };
}
