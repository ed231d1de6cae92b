import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { factsOf } from "./facts.js";
import { root } from "./product.js";

export const REFERENCE = join(root, "docs/reference");

const NOTICE = "<!-- Written by `npm run reference` from the declarations in src/. -->";
const ACCESS = { read: "Reads", write: "Writes", person: "Writes, for a person only" };

/** The text of each page, by its file's name. */
export function referenceOf(surface) {
  const page = (blocks) => `${[NOTICE, ...blocks].flat(Infinity).filter(Boolean).join("\n\n")}\n`;
  return {
    "commands.md": page(commandsPage(surface)),
    "operations.md": page(operationsPage(surface)),
    "mcp.md": page(mcpPage(surface)),
  };
}

export function writeReference(surface) {
  mkdirSync(REFERENCE, { recursive: true });
  for (const [file, text] of Object.entries(referenceOf(surface)))
    writeFileSync(join(REFERENCE, file), text);
}

function commandsPage({ program, commands }) {
  const groups = groupBy(commands, ({ heading }) => heading);
  const names = (members) => members.filter(({ command }) => command.parent === program);
  return [
    "# Commands",
    "A unique prefix stands for an id. A command exits 0 on success, 1 on a refusal or failure, and 2 on wrong usage.",
    list(
      groups.map(
        ([heading, members]) =>
          `**${heading}:** ${names(members)
            .map(({ name }) => link(name))
            .join(", ")}`,
      ),
    ),
    "These flags go before or after any command:",
    list(program.options.filter(({ long }) => long !== "--version").map(flagLine)),
    groups.map(([heading, members]) => [`## ${heading}`, members.map(commandSection)]),
  ];
}

function commandSection({ name, command, flags, examples, notes, runs, prints }) {
  const heading = `${name.includes(" ") ? "####" : "###"} ${name}`;
  if (!runs) return [heading, sentence(command.description())];
  const usage = command
    .usage()
    .replace(/\[options\]|\[command\]/g, "")
    .trim();
  const results = prints.operations.map((operation) => link(operation, "operations.md"));
  const fields = prints.schema ? fieldNames(prints.schema) : "";
  const printed = [...results.map((result) => `the result of ${result}`), fields].filter(Boolean);
  const described = command.registeredArguments.filter(
    (each) => each.description || each.argChoices,
  );
  return [
    heading,
    `${usage && `${code(`${name} ${usage}`)}: `}${sentence(command.description())}${printed.length > 0 ? ` Its JSON is ${printed.join(", or ")}.` : ""}`,
    list([
      ...described.map((each) =>
        entry(code(each.name()), [each.description, choicesOf(each.argChoices)]),
      ),
      ...flags.map(flagLine),
      ...examples.map((example) => `Example: ${code(`countersign ${example}`)}`),
    ]),
    notes && `\`\`\`text\n${notes}\n\`\`\``,
  ];
}

function flagLine({ flags, description, mandatory, argChoices, defaultValue }) {
  const term = code(flags) + (mandatory ? " (required)" : "");
  return entry(term, [description, choicesOf(argChoices), defaultOf(defaultValue)]);
}

function operationsPage({ operations, routes, library, codes }) {
  const sorted = operations.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const names = (members) => members.map((each) => code(each.code)).join(", ");
  const exportsOf = (members, isValue) =>
    members
      .filter((each) => each.isValue === isValue)
      .map(({ name }) => code(name))
      .join(", ");
  return [
    "# Operations",
    'Every door runs these. [The library](../library.md) takes each by its name, as in `countersign.run("inbox", input)`. [The HTTP API](../api.md#http) has a route for each that needs nothing of the caller\'s machine, and `/api/openapi.json` gives every nested field. A `?` marks what may be absent.',
    sorted.map(({ name }) => link(name)).join(", "),
    "## By name",
    sorted.map(({ name, summary, access, route, input, output }) => [
      `### ${name}`,
      `${sentence(summary)} ${ACCESS[access]}; ${route ? code(route.name) : "no route"}.`,
      list([...fieldLines(input), `Gives ${fieldNames(output)}`]),
    ]),
    "## Other routes",
    list(routes.map(({ name, summary }) => entry(code(name), [summary]))),
    "## Library exports",
    list(
      groupBy(library, ({ entry }) => entry).map(
        ([name, members]) =>
          `${code(name)}: ${exportsOf(members, true)}; the types ${exportsOf(members, false)}`,
      ),
    ),
    "## Codes",
    "Those of errors, by their HTTP status:",
    list(
      groupBy(
        codes.filter(({ status }) => status),
        ({ status }) => status,
      )
        .sort(([a], [b]) => a - b)
        .map(([status, members]) => `${status}: ${names(members)}`),
    ),
    `These occur only inside a result, such as the problems that \`verify\` lists: ${names(codes.filter(({ status }) => !status))}.`,
  ];
}

function mcpPage({ mcp }) {
  return [
    "# MCP tools",
    "What `countersign mcp` offers [a coding agent](../guides/agents.md). Each tool answers with text, most often compact JSON. None decides, and none runs a command. A `?` marks what may be absent.",
    mcp.tools.map(({ name, description, input, operations, isShared }) => [
      `## ${name}`,
      `${escaped(description)} It runs ${operations.map((each) => link(each, "operations.md")).join(", ")}.${isShared ? "" : " A shared server does not offer it."}`,
      list(fieldLines(input)),
    ]),
  ];
}

function fieldLines(schema) {
  const facts = new Map(factsOf("in", schema).map((fact) => [fact.path, fact]));
  return Object.entries(schema.properties).map(([name, { description }]) => {
    const { optional, types, terms } = facts.get(name);
    const about = [types.join(" or "), defaultOf(terms.default)].filter(Boolean).join(", ");
    return entry(`${code(name + (optional ? "?" : ""))} (${escaped(about)})`, [description]);
  });
}

function fieldNames(schema) {
  const variants = groupBy(
    factsOf("out", schema).flatMap(({ path, optional }) => {
      const [, variant = "", name] = /^(?:<(.+?)>\.)?([^.[<*]+)$/.exec(path) ?? [];
      return name ? { variant, name: name + (optional ? "?" : "") } : [];
    }),
    ({ variant }) => variant,
  );
  return variants
    .map(([, fields]) => code(`{ ${fields.map(({ name }) => name).join(", ")} }`))
    .join(" or ");
}

function groupBy(items, keyOf) {
  const keys = [...new Set(items.map(keyOf))];
  return keys.map((key) => [key, items.filter((item) => keyOf(item) === key)]);
}

const code = (text) => `\`${text}\``;
const list = (lines) => lines.map((line) => `- ${line}`).join("\n");
const link = (name, page = "") =>
  `[${code(name)}](${page}#${name.replaceAll(".", "").toLowerCase()})`;
const sentence = (text) => `${escaped(text)}.`;
const choicesOf = (choices) => choices && `one of ${choices.map(code).join(", ")}`;

function entry(term, parts) {
  const said = parts.filter(Boolean).join("; ");
  return said ? `${term}: ${escaped(said)}` : term;
}

function defaultOf(value) {
  const isTelling = ["string", "number"].includes(typeof value) ? value !== "" : value === true;
  return isTelling && `by default ${value}`;
}

/** Outside a code span, these would be taken for markup. */
function escaped(text) {
  return text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}
