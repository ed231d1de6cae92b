import * as z from "zod";
import { act } from "../../store/workspace/action.ts";
import { updateIndex } from "../../store/workspace/memory-index.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { BYTES_PER_TOKEN, fit, type Offer } from "./budget.ts";
import { frameOf, gatherLessons } from "./compose.ts";
import { layOut } from "./layout.ts";
import { recordPackage } from "./packages.ts";
import { isOpen, readRequest } from "./request.ts";
import { packageText } from "./text.ts";

/** It interrupts the work, so it is short. Entries that were told take room in what is looked at. */
const TOKENS = { included: 600, lookedAt: 2_000 };
const MOST_ENTRIES = { ofFiles: 8, ofPrompt: 4 };
/** A prompt has words in common with much that does not bear on it. */
const LEAST_RELEVANCE = 0.75;

export const remind = defineOperation({
  name: "context.remind",
  summary: "Tell an agent the few entries that bear on a prompt, or on files that it will edit",
  access: "write",
  local: true,
  input: z.object({
    prompt: z.string().default(""),
    paths: z.array(z.string()).default([]),
    except: z.array(z.string()).describe("The keys of the entries that it was told already"),
  }),
  output: z.object({ text: z.string().optional(), keys: z.array(z.string()) }),
  async run(call, { prompt, paths, except }) {
    // The prompt is neither recorded nor sent to an embeddings endpoint.
    const asked = await readRequest(call, { paths, budget: TOKENS.lookedAt });
    const request = { ...asked, topic: { ...asked.topic, text: prompt }, fills: false };
    if (isOpen(request.topic)) return { keys: [] };
    await updateIndex(call.workspace);
    const offers = (await gatherLessons(request))
      .flatMap((gathered) => gathered.offers)
      .filter(({ relevance }) => !prompt || relevance >= LEAST_RELEVANCE)
      .filter((offer) => !except.includes(keyOf(offer)));
    const fitting = fit(offers, TOKENS.included * BYTES_PER_TOKEN);
    const included = fitting.slice(0, prompt ? MOST_ENTRIES.ofPrompt : MOST_ENTRIES.ofFiles);
    if (included.length === 0) return { keys: [] };

    const more = offers.length - included.length;
    const summary = `${more} more; \`context\` with these paths tells them.`;
    const leftOut = more > 0 && !prompt ? [{ summary }] : [];
    const frame = { ...frameOf(request, false), caveats: [], needsRefresh: false, leftOut };
    const value = await forModel(call.workspace, layOut(frame, included));
    const madeFrom = [...new Set(included.flatMap((offer) => offer.madeFrom))];
    const { subject: id } = await act(call, async (action) =>
      recordPackage(action, { package: { ...value, id: action.newSubject() }, madeFrom }),
    );
    return { text: packageText({ ...value, id }), keys: included.map(keyOf) };
  },
});

function keyOf({ section, entry }: Offer): string {
  const { id, line } = entry as { id?: string; line?: number };
  return [section, id, line].join(" ").trim();
}
