import * as z from "zod";
import { fail, hasCode } from "../../base/errors.ts";
import { search } from "../../evidence/stream/search.ts";
import { show } from "../../evidence/stream/show.ts";
import { showDocument } from "../../kinds/documents/read.ts";
import { show as showState } from "../../kinds/records/show.ts";
import { diffAsText } from "../../review/diff.ts";
import { versionRecorded } from "../../review/versions.ts";
import { findKind } from "../../store/workspace/feature.ts";
import type { Caller, Reading } from "../../store/workspace/workspace.ts";
import { askInstances } from "../../teams/instances/federation/ask.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { invokeForModel } from "../../trust/secrets/redaction.ts";
import { bounded, compact, pageOf } from "./result.ts";
import { defineTool } from "./tool.ts";

const RESULTS = 10;

export const searchTool = defineTool({
  name: "search",
  description:
    "Find facts, documents, records, proposals and comments by their words, newest first.",
  operations: [search, askInstances],
  input: search.input
    .pick({ text: true, kind: true, before: true })
    .partial({ text: true })
    .extend({ route: z.string().optional().describe("Ask other instances") }),
  async run(caller, { route, text, ...filters }) {
    if (route) return bounded(await invokeForModel(askInstances, caller, { route, about: text }));
    const input = {
      ...filters,
      text: text ?? fail("INVALID_INPUT", "text is missing.", "Give words to find, or a route."),
    };
    const { results, next } = await invokeForModel(search, caller, { ...input, limit: RESULTS });
    if (results.length === 0) return "Nothing was found. Try fewer or other words.";
    const brief = results.map(({ id, kind, title, excerpt }) => ({
      id,
      kind,
      title,
      excerpt: excerpt !== title && excerpt,
    }));
    return bounded({ results: brief, next });
  },
});

export const showTool = defineTool({
  name: "show",
  description: "Read a proposal with its discussion, a document, a record or an event.",
  operations: [show, diffAsText, showDocument, showState],
  input: show.input.omit({ limit: true }).extend({
    diff: z.boolean().optional().describe("A proposal's patch instead"),
    offset: z.int().min(0).optional().describe("Goes on with a long result"),
  }),
  async run(caller, { id, before, offset, ...wanted }) {
    const text = wanted.diff
      ? invokeForModel(diffAsText, caller, { proposal: id })
      : textOf(caller, id, before);
    return pageOf(await text, offset);
  },
});

async function textOf(caller: Caller, id: string, before?: number): Promise<string> {
  const shown = await invokeForModel(show, caller, { id, before }).catch((error: unknown) => {
    // Records and facts go by names of their own, which are not ids in the ledger.
    if (hasCode(error, "NOT_FOUND") && !/^[0-9a-f]+$/i.test(id)) return undefined;
    throw error;
  });
  if (!shown) {
    for (const kind of (await caller.workspace.catalogue()).kinds) {
      const reading = await kind.read?.(caller, { name: id });
      if (reading) return readingText(caller, reading);
    }
    return fail("NOT_FOUND", `Nothing is named "${id}".`, "search finds ids.");
  }
  if (shown.object === "proposal") return compact(shown);
  const isSubject = shown.object === "subject";
  if (isSubject || shown.type === versionRecorded.type) {
    const kind = await findKind(caller.workspace, isSubject ? shown.kind : shown.subjectKind);
    const reading = await kind?.read?.(
      caller,
      isSubject ? { subject: shown.id } : { version: shown.id },
    );
    if (reading) return readingText(caller, reading);
  }
  if (isSubject) return compact(shown);
  const { type, subject, actor, headline, content, links } = shown;
  const texts = Object.fromEntries(content.map(({ field, text }) => [field, text]));
  return compact({ id: shown.id, type, subject, actor, headline, texts, links });
}

/** A line about it, then its exact text, so that an edit can start from that. */
async function readingText({ workspace }: Caller, reading: Reading): Promise<string> {
  const { about, content } = await forModel(workspace, reading);
  return `${compact(about)}\n${typeof content === "string" ? content : JSON.stringify(content)}`;
}
