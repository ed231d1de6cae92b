import { resolve } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { next, table } from "../../base/terminal.ts";
import { parseLocated, readJsonValues } from "../../kinds/records/json-file.ts";
import { command, optional } from "../../store/workspace/command.ts";
import { activate } from "./activation.ts";
import { brief } from "./brief.ts";
import { giveContext, previewContext, recallContext } from "./packages.ts";
import { renderBrief } from "./print.ts";
import { respond } from "./response.ts";
import { routeChange } from "./routed.ts";
import { route } from "./schema.ts";

const PATH = { paths: "--path <file...>" };

export default [
  command("context", giveContext, {
    example: "--path src/pay.ts",
    flags: PATH,
    also: [previewContext],
    add: { preview: optional.boolean("Show it without recording a package") },
    async run(session, { preview, ...input }) {
      if (!preview) {
        try {
          return await session.run(giveContext, input);
        } catch (error) {
          // An agent in a sandbox is still told, though no package is recorded.
          if (!hasCode(error, "STORE_READ_ONLY")) throw error;
        }
      }
      await session.print(await session.run(previewContext, input), ({ text }) => [text]);
    },
    print: ({ text }) => [text],
  }),

  command("context show <id>", recallContext, {
    example: "3f9a",
    async run(session, input) {
      const recalled = await session.run(recallContext, input);
      if (recalled.expired) session.note("This package has expired.");
      for (const ref of recalled.changedRefs)
        session.note(`${ref} has changed since it was given out.`);
      return recalled;
    },
    print: ({ text }) => [text],
  }),

  command("context activate <package>", activate, {
    example: '3f9a -m "Draft the notes"',
    flags: { goal: "-m, --message <goal>" },
    print: ({ text, activationId, activation }) => [
      text,
      next(
        `context respond ${shortId(activation.package_id)} --activation ${shortId(activationId)} -m "…"`,
      ),
    ],
  }),

  command("context respond <package>", respond, {
    example: "3f9a -m - < answer.md",
    print: ({ responseId }) => [
      `Kept response ${shortId(responseId)} as evidence. It changes no state.`,
      next(`remember "…" --evidence ${shortId(responseId)}`),
    ],
  }),

  command("context route <source-event>", routeChange, {
    example: "source.deal-won --routes routes.json",
    flags: { summary: "-m, --message <text>", routes: "--routes <file>" },
    omit: ["hints", "watermarks"],
    add: { routes: optional.string("A JSON list of routes") },
    run: async (session, { routes: file, ...input }) =>
      session.run(routeChange, {
        ...input,
        routes: file ? await readRoutes(session.cwd, file) : undefined,
      }),
    print: ({ change }) => [
      `Routed ${change.id}.`,
      ...table(
        change.candidate_persona_routes.map((each) => [
          each.persona_ref,
          each.relevance_tier,
          each.routing_reason,
        ]),
      ),
      next("context --persona <persona>"),
    ],
  }),

  command("brief", brief, { example: "--about launch", flags: PATH, print: renderBrief }),
];

async function readRoutes(cwd: string, file: string) {
  const values = await readJsonValues(resolve(cwd, file), file);
  return values.map((value) => parseLocated(route, value, file));
}
