import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { mergeLines, mergeWhole } from "../../review/merge.ts";
import { mergeBase } from "../../review/versions.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { bareText, inLineStyleOf, lineStyleOf } from "./hunks.ts";
import { exactText, isDocumentVersion, type Text, versionsOf } from "./load.ts";
import type { DocumentVersion, Wording } from "./schema.ts";

/** A marker names its version by id, so that a text about git's own markers is not taken for one. */
const MARKER = /(<{7}|>{7}) (version \d+|proposed) \([0-9a-f]{10}\)/g;

export const mergedText = z.object({
  titles: z.array(z.string()).describe("The merged title, or both where they collide"),
  body: z.string().describe("Each collision stands between marker lines, as in git"),
  collisions: z.int().describe("How many places in the body both sides changed"),
});
export type MergedText = z.output<typeof mergedText>;

interface Side {
  label: string;
  wording: Wording;
}

export function sideOf({ db }: Workspace, version: DocumentVersion): Side {
  const versions = versionsOf(db, version.subject);
  const number = versions.findIndex(({ id }) => id === version.id) + 1;
  return { label: `version ${number} (${shortId(version.id)})`, wording: version.payload.content };
}

/** Given a `body` to stand for theirs, it reads none, so it works where one was erased. */
export async function mergeVersions(
  workspace: Workspace,
  ours: DocumentVersion,
  theirs: DocumentVersion,
  body?: string,
): Promise<MergedText> {
  const found = mergeBase(workspace.db, [ours, theirs]);
  const base = isDocumentVersion(found) ? found.payload.content : undefined;
  const [mine, other] = [sideOf(workspace, ours), sideOf(workspace, theirs)];
  if (body === undefined) return mergeTexts(workspace, base, mine, other);
  const titles = await mergeTitles(workspace.ledger, mine.wording, other.wording, base);
  return { titles, body, collisions: 0 };
}

async function mergeTitles(ledger: Ledger, ours: Wording, theirs: Wording, base?: Wording) {
  const [mine, other] = [await ledger.text(ours.title), await ledger.text(theirs.title)];
  const title = mergeWhole((await ledger.text(base?.title)) ?? "", mine, other);
  return title === undefined ? [mine, other] : [title];
}

/** Without the base's text, every line in which the sides differ collides. */
export async function mergeTexts(
  workspace: Workspace,
  base: Wording | undefined,
  ours: Side,
  theirs: Side,
): Promise<MergedText> {
  const { ledger } = workspace;
  const isKnown = base && (await ledger.findBytes(base.body));
  const was = isKnown ? await exactText(ledger, base) : { title: "", body: "" };
  const mine = await exactText(ledger, ours.wording);
  const other = await exactText(ledger, theirs.wording);

  const regions = mergeLines(ended(was.body), ended(mine.body), ended(other.body));
  const marked = regions.map((region) =>
    typeof region === "string"
      ? region
      : `<<<<<<< ${ours.label}\n${region.ours}=======\n${region.theirs}>>>>>>> ${theirs.label}\n`,
  );
  const isEnded = mergeWhole(endsLine(was), endsLine(mine), endsLine(other));
  const model = lineStyleOf(mine.body) === lineStyleOf(was.body) ? other : mine;
  const body = marked.join("");
  return {
    titles: await mergeTitles(ledger, ours.wording, theirs.wording, base),
    body: inLineStyleOf(isEnded ? body : body.slice(0, -1), model.body),
    collisions: regions.filter((region) => typeof region !== "string").length,
  };
}

const endsLine = ({ body }: Text) => body.endsWith("\n");

/** Line endings are merged apart from the lines, or a file saved as CRLF would collide everywhere. */
const ended = (body: string) => bareText(body).replace(/[^\n]$/, "$&\n");

/** The merged text of the document or proposal `id`, if what is `given` settles every collision. */
export function settleText(merged: MergedText, given: Partial<Text>, id: string): Text {
  const [title = "", rival] = given.title === undefined ? merged.titles : [given.title];
  if (given.body === undefined && merged.collisions > 0) {
    const places = merged.collisions === 1 ? "one place" : `${merged.collisions} places`;
    fail(
      "MERGE_COLLISION",
      `Both sides changed the same lines, in ${places}.`,
      `Nothing was stored. Settle them in the workbench, or in the text that \`countersign doc merge ${shortId(id)} --print\` gives.`,
    );
  }
  if (rival !== undefined) {
    const both = `${JSON.stringify(title)} and ${JSON.stringify(rival)}`;
    fail("MERGE_COLLISION", `Both sides changed the title, to ${both}.`, "Give one with --title.");
  }
  return { title, body: given.body ?? merged.body };
}

/** A marker that the text had before is part of it. */
export function refuseMarkers(body: string, before: string): void {
  const marker = [...body.matchAll(MARKER)].find(([line]) => !before.includes(line));
  if (!marker) return;
  fail(
    "MERGE_COLLISION",
    `Line ${body.slice(0, marker.index).split("\n").length} still marks a collision.`,
    "Nothing was stored. Keep the lines that should stand, and delete the three marker lines.",
  );
}
