import { resolve } from "node:path";
import { type Command, Option } from "@commander-js/extra-typings";
import { activate } from "../../../agents/context/activation.ts";
import { brief } from "../../../agents/context/brief.ts";
import { giveContext, previewContext, recallContext } from "../../../agents/context/packages.ts";
import { respond } from "../../../agents/context/response.ts";
import { routeChange } from "../../../agents/context/routed.ts";
import { responseType, route } from "../../../agents/context/schema.ts";
import { shortId } from "../../../base/ids.ts";
import { parseLocated, readJsonValues } from "../../../kinds/records/json-file.ts";
import { testPackages } from "../../../teams/instances/pressure.ts";
import { command, type Declare, wholeNumber } from "../command.ts";
import { renderBrief } from "../render/brief.ts";
import { renderPressure } from "../render/instance.ts";
import type { Session } from "../session.ts";
import { next, table } from "../terminal.ts";

export default ((program, session) => {
  const context = focused(
    command(program, "context", giveContext.summary, "context --path src/pay.ts"),
  )
    .option("--budget <tokens>", "the most that the text may take (3000)", wholeNumber)
    .option("--preview", "show it without recording a package")
    .action(async ({ path, preview, ...options }) => {
      const input = { ...options, paths: path };
      if (preview) session.print(await session.run(previewContext, input), ({ text }) => [text]);
      else session.print(await session.run(giveContext, input), ({ text }) => [text]);
    });
  declareFollowUps(context, session);
  command(context, "test [file]", testPackages.summary, "context test questions.json")
    .option("--planned", "also run the questions that are only planned")
    .action(async (file, { planned }) => {
      const tested = await session.run(testPackages, { file, planned });
      session.print(tested, renderPressure);
      if (!tested.ok) process.exitCode = 1;
    });

  focused(command(program, "brief", brief.summary, "brief --about launch")).action(
    async ({ path, ...options }) => {
      session.print(await session.run(brief, { ...options, paths: path }), renderBrief);
    },
  );
}) satisfies Declare;

function focused(parent: Command) {
  return parent
    .option("--persona <persona>", "as this persona is told it")
    .option("--about <text>", "only what concerns this topic")
    .option("--path <file...>", "only what concerns these files or folders");
}

function declareFollowUps(context: Command, session: Session): void {
  command(context, "show <package>", recallContext.summary, "context show 3f9a").action(
    async (id) => {
      const recalled = await session.run(recallContext, { id });
      if (recalled.expired) session.note("This package has expired.");
      for (const ref of recalled.changedRefs)
        session.note(`${ref} has changed since it was given out.`);
      session.print(recalled, ({ text }) => [text]);
    },
  );

  command(
    context,
    "activate <package>",
    activate.summary,
    'context activate 3f9a -m "Draft the notes"',
  )
    .requiredOption("-m, --message <goal>", "what the agent is to do; - reads standard input")
    .addOption(new Option("--expects <type>", "the kind of response").choices(responseType.options))
    .option("--consumer <name>", "who is to act, if not you")
    .action(async (id, { message, ...options }) => {
      const goal = await session.text(message);
      const result = await session.run(activate, { ...options, goal, package: id });
      session.print(result, ({ text, activationId, activation }) => [
        text,
        next(
          `context respond ${shortId(activation.package_id)} --activation ${shortId(activationId)} -m "…"`,
        ),
      ]);
    });

  command(context, "respond <package>", respond.summary, "context respond 3f9a -m - < answer.md")
    .requiredOption("-m, --message <text>", "the response, or - for standard input")
    .option("--activation <id>", "the activation that it answers")
    .option("--consumer <name>", "who responded, if not you")
    .action(async (id, options) => {
      const message = await session.text(options.message);
      const result = await session.run(respond, { ...options, package: id, message });
      session.print(result, ({ responseId }) => [
        `Kept response ${shortId(responseId)} as evidence. It changes no state.`,
        next(`remember "…" --evidence ${shortId(responseId)}`),
      ]);
    });

  command(
    context,
    "route <source-event>",
    routeChange.summary,
    "context route source.deal-won --routes routes.json",
  )
    .option("--routes <file>", "a JSON list of routes")
    .option("--commit <id>", "the commit that reviewed it")
    .option("-m, --message <text>", "what readers are told, if not the event's own summary")
    .option("--stale-after <time>", "when it stops being fresh (in a week)")
    .option("--requires-refresh", "have readers check the source before any outside action")
    .action(async (sourceEvent, { routes: file, message, ...options }) => {
      const summary = await session.text(message);
      const routes = file ? await readRoutes(session.cwd, file) : undefined;
      session.print(
        await session.run(routeChange, { ...options, sourceEvent, summary, routes }),
        ({ change }) => [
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
      );
    });
}

async function readRoutes(cwd: string, file: string) {
  const values = await readJsonValues(resolve(cwd, file), file);
  return values.map((value) => parseLocated(route, value, file));
}
