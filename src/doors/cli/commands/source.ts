import { InvalidArgumentError } from "@commander-js/extra-typings";
import { addSource, removeSource } from "../../../sources/add.ts";
import type { Failure } from "../../../sources/failure.ts";
import { listSources, preflightSources, pullSources } from "../../../sources/operations.ts";
import { watchSources } from "../../../sources/watch.ts";
import { command, type Declare, seconds, wholeNumber } from "../command.ts";
import { renderProbes, renderPulls, renderSources } from "../render/source.ts";
import { next, paint, plural } from "../terminal.ts";

export default ((program, session) => {
  const parent = command(program, "source", "Let evidence arrive by itself", "source add git");

  command(
    parent,
    "add <module> [place] [command...]",
    addSource.summary,
    "source add git",
    "source add files notes",
    "source add github example/payments",
    "source add linear ENG",
    "source add tickets --process -- node tickets.js",
  )
    .usage("[options] <module> [place] [--process -- <command…>]")
    .option("--name <name>", "what to call it (default: the module's name)")
    .option("--record <id>", "a record that all its events concern")
    .option("--stale-after <seconds>", "how long a pull keeps it fresh", seconds)
    .option("--url <url>", "the service's API, for GitHub Enterprise")
    .option("--token-env <name>", "the environment variable that holds the token")
    .option("--secret-env <name>", "the one that holds the webhook's secret")
    .option("--set <option=value>", "another option of the module; may be repeated", withOption, {})
    .option("--package <name>", "load the module from this package or file")
    .option("--process", "the module is the program after --")
    .action(async (module, first, rest, flags, self) => {
      const words = first === undefined ? [] : [first, ...rest];
      const { argv } = process;
      const after = flags.process && argv.includes("--") ? argv.slice(argv.indexOf("--") + 1) : [];
      const [place, ...surplus] = words.slice(0, words.length - after.length);
      if (surplus.length > 0 || (flags.process && (after.length === 0 || flags.package))) {
        self.error("Give one place, and a program only as --process -- <command…>.");
      }
      const named = { url: flags.url, "token-env": flags.tokenEnv, "secret-env": flags.secretEnv };
      const options = { ...flags.set };
      for (const [option, value] of Object.entries(named)) if (value) options[option] = value;
      const input = {
        module,
        place,
        options,
        name: flags.name,
        record: flags.record,
        staleAfterSeconds: flags.staleAfter,
        package: flags.package,
        command: flags.process && after,
      };
      session.print(await session.run(addSource, input), (added) => [
        `Source ${paint.strong(added.name)} ${added.place ? `reads ${added.place}` : "is added"}.`,
        next(`source pull ${added.name}`),
      ]);
    });

  command(parent, "list", listSources.summary, "source list").action(async () => {
    session.print(await session.run(listSources, {}), renderSources);
  });

  command(parent, "preflight [name]", preflightSources.summary, "source preflight").action(
    async (name) => {
      session.print(exitingOnFailure(await session.run(preflightSources, { name })), renderProbes);
    },
  );

  command(parent, "pull [name]", pullSources.summary, "source pull").action(async (name) => {
    session.untilStopped();
    session.print(exitingOnFailure(await session.run(pullSources, { name })), renderPulls);
  });

  command(parent, "watch [name]", watchSources.summary, "source watch --port 8787")
    .option("--every <seconds>", "how often to pull (default: 60)", seconds)
    .option("--port <n>", "take webhooks on this port of 127.0.0.1", wholeNumber)
    .action(async (name, { every, port }) => {
      session.untilStopped();
      const watched = await session.run(watchSources, { name, everySeconds: every, port });
      session.print(watched, ({ created }) => [
        `Stopped after ${plural(created, "new event")}.`,
        next("state review"),
      ]);
    });

  command(parent, "remove <name>", removeSource.summary, "source remove git").action(
    async (name) => {
      session.print(await session.run(removeSource, { name }), (removed) => [
        `Removed ${removed.name}. Its evidence stays in the ledger.`,
        next("source list"),
      ]);
    },
  );
}) satisfies Declare;

function withOption(text: string, earlier: Record<string, string>): Record<string, string> {
  const [, option, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!option || !value) throw new InvalidArgumentError("It must be such as branches=main.");
  return { ...earlier, [option]: value };
}

/** The first failure stands where scripts look for an error, beside what the other sources gave. */
function exitingOnFailure<Result extends { sources: { error: Failure | null }[] }>(result: Result) {
  const error = result.sources.find((source) => source.error)?.error ?? undefined;
  if (error) process.exitCode = 1;
  return { ...result, error };
}
