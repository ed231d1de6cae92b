import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { breaksBetween } from "./compare.js";
import { factsOf, linesOf } from "./facts.js";
import { root } from "./product.js";

export const FROZEN = join(root, "test/frozen/surface");

const PARSED_AS = { wholeNumber: "integer", decimal: "number", Number: "number" };

/** The lines of each snapshot, by its file's name. */
export function snapshotsOf({ program, commands, operations, routes, mcp, library, codes }) {
  return {
    "commands.txt": [
      ...described("countersign", "in", usageOf([], program.options)),
      ...byName(commands).flatMap(({ name, command, flags, runs, prints }) => {
        const owner = `countersign ${name}`;
        return [
          ...command.aliases().map((alias) => `${owner} is also called ${alias}`),
          ...(runs ? described(owner, "in", usageOf(command.registeredArguments, flags)) : []),
          ...(command._defaultCommandName
            ? [`${owner} alone is ${command._defaultCommandName}`]
            : []),
          ...prints.operations.map((operation) => `${owner} out = ${operation}`),
          ...(prints.schema ? described(owner, "out", prints.schema) : []),
        ];
      }),
    ],
    "operations.txt": byName(operations).flatMap(({ name, access, input, output }) => [
      `${name} has access ${access}`,
      ...described(name, "in", input),
      ...described(name, "out", output),
    ]),
    "http.txt": [
      ...byName(operations).flatMap(({ name, route, streams = [] }) =>
        route
          ? [`${route.name} runs ${name}`, ...streams.map((type) => `${route.name} takes ${type}`)]
          : [],
      ),
      ...byName(routes).flatMap(routeLines),
    ],
    "mcp.txt": [
      ...byName(mcp.tools).flatMap(({ name, input, outputSchema, annotations, isShared }) => [
        ...(isShared ? [`tool ${name} is also on a shared server`] : []),
        ...(annotations.readOnlyHint ? [`tool ${name} only reads`] : []),
        ...described(`tool ${name}`, "in", input),
        ...(outputSchema ? described(`tool ${name}`, "out", outputSchema) : []),
      ]),
      ...byName(mcp.prompts).flatMap(({ name, arguments: given = [] }) =>
        described(
          `prompt ${name}`,
          "in",
          objectOf(given.map((each) => ({ ...each, schema: { type: "string" } }))),
        ),
      ),
      ...mcp.resources.map(({ uri, mimeType }) => `resource ${uri} is ${mimeType}`),
    ],
    "library.txt": library.flatMap(({ entry, name, isValue, facts }) => [
      `${entry} exports ${isValue ? "" : "type "}${name}`,
      ...new Set(linesOf(`${entry} ${name}`, facts)),
    ]),
    "codes.txt": codes.flatMap(({ code, status }) => [
      `${code} is a code`,
      ...(status ? [`${code} has status ${status}`] : []),
    ]),
  };
}

function routeLines({ name, parameters, responses }) {
  return [
    ...described(name, "in", objectOf(parameters)),
    ...Object.entries(responses[200].content).flatMap(([type, { schema }]) => [
      `${name} gives ${type}`,
      ...(schema ? described(name, "out", schema) : []),
    ]),
  ];
}

/** Arguments go by their places, since scripts do not depend on their names. */
function usageOf(positional, options) {
  return objectOf([
    ...positional.map((argument, index) => ({
      name: `#${index + 1}`,
      required: argument.required,
      schema: valueOf(argument),
    })),
    ...options.map((option) => ({
      name: option.long ?? option.short,
      required: option.mandatory,
      schema: {
        ...(option.required || option.optional ? valueOf(option) : { type: "switch" }),
        ...(option.long && option.short && { short: option.short }),
      },
    })),
  ]);
}

function valueOf({ argChoices, parseArg, variadic, defaultValue }) {
  const one = argChoices ? { enum: argChoices } : { type: PARSED_AS[parseArg?.name] ?? "string" };
  const isRepeated = !argChoices && parseArg && takesEarlier(parseArg);
  const several = variadic ? ["several"] : isRepeated ? ["repeated"] : [];
  const anyOf = [one, ...several.map((type) => ({ type }))];
  return defaultValue === undefined ? { anyOf } : { anyOf, default: defaultValue };
}

/** A parser that gathers a repeated flag has a second parameter, for the earlier values. */
function takesEarlier(parser) {
  return /^[^)]*,/.test(String(parser));
}

function objectOf(fields) {
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(({ name, schema }) => [name, schema])),
    required: fields.filter(({ required }) => required).map(({ name }) => name),
  };
}

const described = (owner, way, schema) => linesOf(owner, factsOf(way, schema));
const byName = (items) => items.toSorted((a, b) => (a.name < b.name ? -1 : 1));

export function readSnapshots(folder) {
  const files = existsSync(folder) ? readdirSync(folder) : [];
  const linesIn = (file) => readFileSync(join(folder, file), "utf8").split(/\r?\n/).filter(Boolean);
  return Object.fromEntries(files.map((file) => [file, linesIn(file)]));
}

/** A command's output may be given as an operation's, so the files are read together. */
export function breaksSince(recorded, snapshots, mayBreak) {
  return breaksBetween(Object.values(recorded).flat(), Object.values(snapshots).flat(), mayBreak);
}

/** Records the surface, unless it broke in a place that may not. */
export function record(folder, snapshots, mayBreak) {
  const breaks = breaksSince(readSnapshots(folder), snapshots, mayBreak);
  if (breaks.length > 0)
    throw new Error(
      `Nothing was recorded. Undo each break, or give its upgrade step in CHANGELOG.md:\n${breaks.join("\n")}`,
    );
  mkdirSync(folder, { recursive: true });
  for (const [file, lines] of Object.entries(snapshots))
    writeFileSync(join(folder, file), `${lines.join("\n")}\n`);
}
