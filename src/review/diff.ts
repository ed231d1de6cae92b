import * as z from "zod";
import { decodeExactly } from "../base/text.ts";
import { isPerson } from "../store/workspace/actor.ts";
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

const BINARY_PATCH = /^GIT binary patch\n(?:(?:literal|delta) \d+\n(?:.+\n)+\n)+/gm;

const wanted = z.object({
  proposal: idInput.describe("A proposal, for its latest revision, or one revision"),
  ...sinceInput,
  brief: z
    .boolean()
    .default(false)
    .describe(
      "To read code, not to apply it: no whitespace-only changes or notebook outputs, and source first",
    ),
});

export const diff = defineOperation({
  name: "diff",
  summary: "Read a revision's change as a patch",
  access: "read",
  input: wanted,
  output: z.object({
    proposalId: z.string(),
    revisionId: z.string(),
    since: z.string().nullable().describe("The revision that it starts from; null for the base"),
    patch: z.string(),
    encoding: z.enum(["utf8", "base64"]).describe("base64 where the patch is not valid UTF-8"),
  }),
  async run(call, input) {
    const { patch, events, ...named } = await makePatch(call, input);
    const text = decodeExactly(patch);
    if (!isPerson(call.actor) && (text === undefined || text.includes("\nGIT binary patch\n"))) {
      const { refuseSecretBytes } = await import("../trust/secrets/guard.ts");
      await refuseSecretBytes(call.workspace, patch, { events });
    }
    const encoding = text === undefined ? "base64" : "utf8";
    return { ...named, patch: text ?? patch.toString("base64"), encoding } as const;
  },
});

/** For a model, with nothing encoded, so that a redaction sees all of it. It is in no registry. */
export const diffAsText = defineOperation({
  ...diff,
  output: z.string(),
  run: async (call, input) =>
    String((await makePatch(call, input)).patch).replace(BINARY_PATCH, "Binary file\n"),
});

async function makePatch(call: Call, input: z.output<typeof wanted>) {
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
  return {
    proposalId: review.id,
    revisionId: revision.id,
    since: earlier && partial ? earlier.id : null,
    patch,
    events: earlier ? [earlier, revision] : [revision],
  };
}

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
