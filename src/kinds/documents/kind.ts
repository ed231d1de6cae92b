import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { diffLines, editsOf } from "../../review/lines.ts";
import { requireHeads } from "../../review/versions.ts";
import { eventById } from "../../store/views/events.ts";
import type { SubjectKind, Workspace } from "../../store/workspace/workspace.ts";
import { makePatch } from "./hunks.ts";
import { exactText, isDocumentVersion, shownText } from "./load.ts";
import { originalOf } from "./observe.ts";
import {
  DOCUMENT,
  type DocumentChange,
  type DocumentContent,
  documentChange,
  documentContent,
  type Wording,
} from "./schema.ts";

export const documentKind: SubjectKind<DocumentChange, DocumentContent> = {
  name: DOCUMENT,
  steps: { reviseTool: "propose_edit" },
  change: documentChange,

  async diff({ workspace }, change) {
    const base = baseOf(workspace, change);
    return Buffer.from(await patchBetween(workspace, change.document, base, change));
  },

  async locate({ workspace }, change, { path, side = "after" }) {
    if (path !== undefined) {
      fail("INVALID_INPUT", "A document has no files.", "Give the line alone, without --file.");
    }
    const wording = side === "after" ? change : baseOf(workspace, change);
    return { side, text: (await exactText(workspace.ledger, wording)).body };
  },

  /** Only the lines that it brings, or every proposal would match whatever its document does. */
  async searchText(workspace, change) {
    const { ledger } = workspace;
    const [base, proposed] = [baseOf(workspace, change), await shownText(ledger, change)];
    const edits = editsOf(diffLines(await ledger.text(base.body), proposed.body));
    return [proposed.title, ...edits.map(({ added }) => added)].join("\n");
  },

  versions: {
    savedFreely: true,
    content: documentContent,
    async apply({ workspace }, { document, base, title, body }, proposalId) {
      const merge = `\`countersign doc merge ${shortId(proposalId)}\` keeps the edits of both, for you to read and decide.`;
      requireHeads(workspace.db, document, [base], merge);
      return [{ subject: document, parents: [base], content: { title, body } }];
    },
    async text({ ledger }, content) {
      const { title, body } = await shownText(ledger, content);
      return `${title}\n${body}`;
    },
  },
};

export function baseOf(workspace: Workspace, { base }: DocumentChange): Wording {
  const version = eventById(workspace.db, base);
  if (isDocumentVersion(version)) return version.payload.content;
  return fail(
    "CONTENT_UNAVAILABLE",
    `Version ${shortId(base)}, which this change was made against, is not in this ledger.`,
    "Bring in the rest of the document's events, then try again.",
  );
}

/** The patch names the file that the document was imported from, so that it applies there. */
export async function patchBetween(
  workspace: Workspace,
  documentId: string,
  before: Wording,
  after: Wording,
): Promise<string> {
  const { ledger } = workspace;
  const path = (await originalOf(workspace, documentId)) ?? `${shortId(documentId)}.md`;
  return makePatch(await exactText(ledger, before), await exactText(ledger, after), path);
}
