import { age, indent, type Lines, next, paint, plural, table } from "../base/terminal.ts";
import {
  command,
  customCommand,
  group,
  optional,
  pairs,
  wrongUsage,
} from "../store/workspace/command.ts";
import type { ResultOf } from "../store/workspace/operation.ts";
import {
  addSource,
  listSources,
  preflightSources,
  pullSources,
  removeSource,
} from "./operations.ts";
import type { Failure } from "./settings.ts";
import { watchSources } from "./watch.ts";

const NONE = ["There are no sources.", next("source add git")];
const MANY_EVENTS = 100;
const COLOURS = {
  fresh: paint.good,
  stale: paint.warning,
  failed: paint.bad,
  unknown: paint.faint,
};

export default [
  group("source", "Let evidence arrive by itself"),

  command("source add <module> [place] [command...]", addSource, {
    example: [
      "git",
      "files notes",
      "github example/payments",
      "linear ENG",
      "tickets --process -- node tickets.js",
    ],
    flags: { staleAfterSeconds: "--stale-after <seconds>", options: "--set <option=value>" },
    add: {
      options: optional.strings("Another option of the module; may be repeated"),
      url: optional.string("The service's API, for GitHub Enterprise"),
      tokenEnv: optional.string("The environment variable that holds the token"),
      secretEnv: optional.string("The one that holds the webhook's secret"),
      process: optional.boolean("The module is the program after --"),
    },
    run(session, { process: isProgram, url, tokenEnv, secretEnv, ...input }) {
      const words = input.place === undefined ? [] : [input.place, ...(input.command ?? [])];
      const { argv } = process;
      const after = isProgram && argv.includes("--") ? argv.slice(argv.indexOf("--") + 1) : [];
      const [place, ...surplus] = words.slice(0, words.length - after.length);
      if (surplus.length > 0 || (isProgram && (after.length === 0 || input.package)))
        wrongUsage("Give one place, and a program only as --process -- <command…>.");
      const options = Object.fromEntries(pairs(input.options));
      const named = { url, "token-env": tokenEnv, "secret-env": secretEnv };
      for (const [option, value] of Object.entries(named)) if (value) options[option] = value;
      return session.run(addSource, {
        ...input,
        place,
        options,
        command: isProgram ? after : undefined,
      });
    },
    print: ({ name, place }) => [
      `Source ${paint.strong(name)} ${place ? `reads ${place}` : "is added"}.`,
      next(`source pull ${name}`),
    ],
  }),

  command("source list", listSources, { print: renderSources }),

  customCommand("source preflight [name]", preflightSources.summary, {
    fields: preflightSources.input.shape,
    run: async (session, input) => exitingOnFailure(await session.run(preflightSources, input)),
    print: (result) => renderProbes(result),
  }),

  customCommand("source pull [name]", pullSources.summary, {
    fields: pullSources.input.shape,
    stoppable: true,
    run: async (session, input) => exitingOnFailure(await session.run(pullSources, input)),
    print: (result) => renderPulls(result),
  }),

  command("source watch [name]", watchSources, {
    example: "--port 8787",
    flags: { everySeconds: "--every <seconds>" },
    stoppable: true,
    print: ({ created }) => [
      `Stopped after ${plural(created, "new event")}.`,
      next("state review"),
    ],
  }),

  command("source remove <name>", removeSource, {
    example: "git",
    print: ({ name }) => [
      `Removed ${name}. Its evidence stays in the ledger.`,
      next("source list"),
    ],
  }),
];

/** The first failure stands where scripts look for an error, beside what the other sources gave. */
function exitingOnFailure<Result extends { sources: { error: Failure | null }[] }>(result: Result) {
  const error = result.sources.find((source) => source.error)?.error ?? undefined;
  if (error) process.exitCode = 1;
  return { ...result, error };
}

function renderSources({ sources }: ResultOf<typeof listSources>): Lines {
  if (sources.length === 0) return NONE;
  return [
    ...table([
      ["source", "module", "status", "pulled", "watermark", "place"].map(paint.faint),
      ...sources.map(({ name, module, status, checkedAt, watermark, place }) => [
        paint.strong(name),
        module,
        COLOURS[status](status),
        checkedAt ? age(checkedAt) : "never",
        watermark ?? "",
        place,
      ]),
    ]),
    ...failures(sources),
    next(sources.every(({ status }) => status === "fresh") ? "brief" : "source pull"),
  ];
}

function renderProbes({ sources }: ResultOf<typeof preflightSources>): Lines {
  if (sources.length === 0) return NONE;
  return [
    ...table(
      sources.map(({ name, error, found }) => [
        paint.strong(name),
        error ? paint.bad("failed") : paint.good("passed"),
        found ?? "",
      ]),
    ),
    ...failures(sources),
    sources.some(({ error }) => !error) && next("source pull"),
  ];
}

function renderPulls({ sources, created }: ResultOf<typeof pullSources>): Lines {
  if (sources.length === 0) return NONE;
  const endings = {
    pulled: "",
    failed: paint.bad("failed"),
    busy: paint.warning("another worker is pulling it"),
    stopped: paint.warning("stopped; the next pull completes it"),
  };
  return [
    ...table(
      sources.map((each) => [
        paint.strong(each.name),
        each.created > 0 ? plural(each.created, "new event") : "nothing new",
        endings[each.status],
      ]),
    ),
    ...failures(sources),
    created > 0 &&
      paint.faint(
        `\`state review\` sends each to a runner, which may propose a change to a record${created > MANY_EVENTS ? "; try it with --limit first" : ""}.`,
      ),
    next(created > 0 ? "brief" : "source list"),
  ];
}

function failures(sources: { name: string; error: Failure | null }[]): string[] {
  return sources.flatMap(({ name, error }) =>
    error ? `\n${name}: ${paint.bad(error.code)}: ${error.message}\n${indent(error.hint)}` : [],
  );
}
