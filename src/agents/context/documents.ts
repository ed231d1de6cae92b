import { isDocumentVersion } from "../../kinds/documents/load.ts";
import { versionsBefore } from "../../kinds/records/journal.ts";
import { bareLinesOf } from "../../review/lines.ts";
import { headsOf, versionRecorded } from "../../review/versions.ts";
import type { ContentRef } from "../../store/ledger/content.ts";
import { MOST_PARTS } from "../../store/views/text-index.ts";
import type { Database, PlacedEvent } from "../../store/views/view.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import type { Indexer } from "../../store/workspace/workspace.ts";
import type { Gathered, Offer } from "./budget.ts";
import { clipped } from "./quoting.ts";
import type { Ranking } from "./rank.ts";
import type { Request } from "./request.ts";
import type { Entries } from "./schema.ts";

const PASSAGE_CHARACTERS = 700;
const MOST = { passagesOfOne: 2, versionsBack: 50 };

interface Passage {
  entry: Entries["documents"];
  version: string;
  madeFrom: ContentRef[];
}

/** Each passage of a document, in its last version that was accepted, or that a person wrote. */
export const documentsIndexer: Indexer = {
  groups: ["documents"],
  types: [versionRecorded.type],
  async entriesOf({ db, ledger }, id) {
    // The subject of any other version names its collection.
    if (id.includes(":")) return undefined;
    const version = lastAccepted(db, id);
    if (!version) return [];
    const { content } = version.payload;
    const body = await ledger.content(content.body);
    if (body.state !== "present") return [];
    const title = await ledger.text(content.title);
    return passagesOf(body.bytes.toString())
      .slice(0, MOST_PARTS)
      .map(({ heading, line, text }, part) => {
        const entry = { id, title: clipped(title), heading, line, text: clipped(text) };
        const data: Passage = {
          entry,
          version: version.id,
          madeFrom: [content.title, content.body],
        };
        const { position } = version;
        return {
          group: "documents",
          position,
          part,
          text: `${heading}\n${text}`,
          context: title,
          data,
        };
      });
  },
};

export function gatherDocuments({ call }: Request, { ranked }: Ranking): Gathered {
  const offers: Offer<"documents">[] = [];
  for (const { subject, relevance, data } of ranked) {
    if (offers.filter(({ entry }) => entry.id === subject).length === MOST.passagesOfOne) continue;
    const { entry, version, madeFrom } = data() as Passage;
    const heads = headsOf(call.workspace.db, subject);
    const cautions = {
      stale: heads.some(({ id }) => id === version) ? undefined : "changed since it was accepted",
      disputed: heads.length > 1 || undefined,
    };
    const watermarks = [`${subject}@${version}`];
    offers.push({
      section: "documents",
      entry: { ...entry, ...cautions },
      relevance,
      madeFrom,
      watermarks,
    });
  }
  return { offers, totals: {} };
}

function lastAccepted(db: Database, id: string) {
  const versions = versionsBefore(db, id, MOST.versionsBack);
  const undone = new Set(versions.map(({ payload }) => payload.judgment?.reverts));
  const accepted = versions.find(({ id: own, actor, payload: { judgment } }) =>
    judgment ? !judgment.reverts && !undone.has(own) : isPerson(actor),
  );
  const event: PlacedEvent | undefined = accepted;
  return accepted && isDocumentVersion(event) ? event : undefined;
}

/** Runs of paragraphs under one heading. A line is counted from 1. */
function passagesOf(markdown: string) {
  const passages: { heading: string; line: number; text: string }[] = [];
  let [heading, isFenced] = ["", false];
  let open: (typeof passages)[number] | undefined;
  for (const [index, line] of bareLinesOf(markdown).entries()) {
    if (/^\s*(```|~~~)/.test(line)) isFenced = !isFenced;
    const named = isFenced ? undefined : /^#{1,6}\s+(.*)/.exec(line)?.[1];
    if (named !== undefined) {
      [heading, open] = [clipped(named.trim()), undefined];
    } else if (!line.trim()) {
      if (open && open.text.length > PASSAGE_CHARACTERS / 2) open = undefined;
    } else if (open && open.text.length + line.length <= PASSAGE_CHARACTERS) {
      open.text += `\n${line}`;
    } else {
      open = { heading, line: index + 1, text: line };
      passages.push(open);
    }
  }
  return passages;
}
