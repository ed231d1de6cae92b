import * as z from "zod";
import { decodeExactly } from "../base/text.ts";
import { kindNamed } from "../store/workspace/feature.ts";
import { idInput } from "../store/workspace/fields.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { type Revision, side } from "./events.ts";
import { diffLines } from "./lines.ts";
import { findTarget } from "./load.ts";
import { carryOver } from "./merge.ts";
import { formatPatch } from "./patch.ts";
import { findSince, sinceInput } from "./since.ts";
import { locateIn } from "./texts.ts";

export const diff = defineOperation({
  name: "diff",
  summary: "Read a revision's change as a patch",
  access: "read",
  input: z.object({
    proposal: idInput.describe("A proposal, for its latest revision, or one revision"),
    ...sinceInput,
    brief: z
      .boolean()
      .default(false)
      .describe(
        "To read code, not to apply it: no whitespace-only changes or notebook outputs, and source first",
      ),
  }),
  output: z.object({
    proposalId: z.string(),
    revisionId: z.string(),
    since: z.string().nullable().describe("The revision that it starts from; null for the base"),
    patch: z.string(),
    encoding: z.enum(["utf8", "base64"]).describe("base64 where the patch is not valid UTF-8"),
  }),
  async run(call, input) {
    const target = await findTarget(call.workspace, input.proposal);
    const { review, revision } = target;
    const kind = await kindNamed(call.workspace, revision.payload.kind);
    const earlier = findSince(call, target, input);
    const { change } = revision.payload;
    const partial =
      earlier &&
      (await (kind.diffSince?.(
        call,
        change,
        {
          revision: earlier.id,
          onlyRead: input.sinceReview,
        },
        input.brief,
      ) ?? diffTexts(call, revision, earlier)));
    if (earlier && !partial)
      call.report("These revisions cannot be compared, so this is the whole change.");
    const patch = Buffer.from(partial ?? (await kind.diff(call, change, input.brief)));
    const text = decodeExactly(patch);
    return {
      proposalId: review.id,
      revisionId: revision.id,
      since: earlier && partial ? earlier.id : null,
      patch: text ?? patch.toString("base64"),
      encoding: text === undefined ? "base64" : "utf8",
    } as const;
  },
});

/** For a change to one text. What only its new base brought is left out, but a conflict shows. */
async function diffTexts({ workspace }: Call, revision: Revision, earlier: Revision) {
  const [oldBase, reviewed, base, proposed] = await Promise.all(
    [earlier, revision].flatMap((each) =>
      side.options.map((side) => locateIn(workspace, each, { side })),
    ),
  );
  if (!oldBase || !reviewed || !base || !proposed) return undefined;
  const before = carryOver(oldBase.text ?? "", base.text ?? "", reviewed.text ?? "").text;
  const after = proposed.text ?? "";
  if (before === after) return Buffer.alloc(0);
  const name = proposed.path ?? revision.payload.kind;
  return Buffer.from(formatPatch(diffLines(before, after), name));
}
