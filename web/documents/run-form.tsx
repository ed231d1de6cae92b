import { useEffect, useState } from "react";
import { useAction } from "../api/action.ts";
import { useRead } from "../api/queries.ts";
import { addToDraft, Composer, discardDraft } from "../ui/composer.tsx";
import { Failure, Notice } from "../ui/feedback.tsx";
import { readStored, useStored, writeStored } from "../ui/stored.ts";
import { ContextPicker, type Picked } from "./context-picker.tsx";
import { type Document, versionName } from "./model.ts";
import { isRunning, runnerLabel, useRuns } from "./runs.tsx";

export function RunForm({ document, isDirty }: { document: Document; isDirty: boolean }) {
  const { documentId, versionId, sources, proposals, path } = document;
  const [ticked, setTicked] = useState<string>();
  const draft = `run:${documentId}`;
  const action = useAction("doc.run", documentId, ({ runId }, { instruction }) => {
    writeStored(`instruction:${runId}`, instruction);
    discardDraft(draft);
    setTicked(undefined);
  });
  useReturnedInstructions(documentId, draft);
  // Runners are settings, which change with no event or just after one.
  const { data, error } = useRead("runner.list", {}, { polled: true });
  const [preferred, prefer] = useStored("runner", "fixture");
  const runner = data?.runners.find(({ name }) => name === preferred) ?? data?.runners[0];

  // An imported document's source is the file, which the runner reads anyway.
  const fromSources = path
    ? []
    : sources.map(({ id, headline, type }) => ({ id, title: headline || type }));
  const [picked, setPicked] = useStored<Picked[]>(`context:${documentId}`, fromSources);
  const sentBack = proposals.findLast(({ status, runId }) => runId && status.startsWith("needs_"));
  const revises = ticked === sentBack?.id ? ticked : undefined;

  return (
    <>
      <ContextPicker picked={picked} onChange={setPicked} />
      {sentBack && (
        <label className="choice">
          <input
            type="checkbox"
            checked={Boolean(revises)}
            onChange={() => setTicked(revises ? undefined : sentBack.id)}
          />
          <span className="truncate">Revise “{sentBack.title}”</span>
        </label>
      )}
      <Composer
        draft={draft}
        label="Instruction"
        submitLabel="Run"
        action={action}
        disabled={!runner}
        onSubmit={(instruction) =>
          action.run({
            document: documentId,
            base: versionId,
            instruction,
            runner: runner?.name,
            context: picked.map(({ id }) => id),
            revises,
            new: !revises,
            wait: false,
          })
        }
      >
        <select
          aria-label="Runner"
          value={runner?.name}
          onChange={({ target }) => prefer(target.value)}
        >
          {data?.runners.map((each) => (
            <option key={each.name} value={each.name}>
              {runnerLabel(each)}
            </option>
          ))}
        </select>
      </Composer>
      {error && <Failure error={error} />}
      {runner?.remote && (
        <Notice tone="warn">
          {runner.name} sends the document, this context and earlier feedback off this machine.
        </Notice>
      )}
      {isDirty && (
        <p className="meta">
          A run reads {versionName(document, versionId)}, not your unsaved text.
        </p>
      )}
    </>
  );
}

/** An instruction is kept while its run lasts, and goes back into the form if nothing came of it. */
function useReturnedInstructions(documentId: string, draft: string): void {
  const { runs } = useRuns(documentId);
  useEffect(() => {
    for (const { runId, status, made } of runs.filter((run) => !isRunning(run))) {
      const instruction = readStored<string>(`instruction:${runId}`);
      if (!instruction) continue;
      writeStored(`instruction:${runId}`, undefined);
      if (status !== "succeeded" || made.repeats) addToDraft(draft, instruction);
    }
  });
}
