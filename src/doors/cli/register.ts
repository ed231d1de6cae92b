import { Argument, InvalidArgumentError, Option, type Command as Parser } from "commander";
import * as z from "zod";
import { limits } from "../../base/limits.ts";
import type { Command, Session } from "../../store/workspace/command.ts";

const declarations = new WeakMap<Parser, Command>();

export function declarationOf(parser: Parser): Command | undefined {
  return declarations.get(parser);
}

/** Each follows "countersign". A group has the example of its first command. */
export function examplesOf(parser: Parser): string[] {
  const declared = declarations.get(parser);
  if (!declared) return [];
  if (!declared.run) return parser.commands.flatMap(examplesOf).slice(0, 1);
  const name = wordsOf(declared).names.join(" ");
  return [declared.example ?? ""].flat().map((example) => `${name} ${example}`.trim());
}

/** Adds the command under its group, which must have been added before it. */
export function register(program: Parser, declared: Command, session: Session): void {
  const { names, rest } = wordsOf(declared);
  const parent = program.commands.find((each) => each.name() === names.at(-2)) ?? program;
  const parser: Parser = parent
    .command(names.at(-1) ?? "", { isDefault: declared.isDefault })
    .description(declared.summary)
    .addHelpText("after", () => {
      const examples = examplesOf(parser).map((example) => `\n  countersign ${example}`);
      const notes = declared.notes ? `\n\n${declared.notes}` : "";
      return `\nExample${examples.length > 1 ? "s" : ""}:${examples.join("")}${notes}`;
    });
  declarations.set(parser, declared);
  if (!declared.run) return;
  if (rest.includes("--")) parser.usage(`[options] ${rest.join(" ")}`);

  const readers = new Map<string, () => Promise<unknown>>();
  for (const [index, term] of rest.filter((word) => word !== "--").entries()) {
    const name = camelCase(/[\w-]+/.exec(term)?.[0] ?? "");
    readers.set(name, addArgument(parser, term, index, fieldOf(declared, name), session));
  }
  for (const name of Object.keys(declared.fields)) {
    const field = fieldOf(declared, name);
    if (!readers.has(name) && field.hasFlag) readers.set(name, addFlag(parser, field, session));
  }

  parser.action(async () => {
    const given: Record<string, unknown> = {};
    for (const [name, read] of readers) {
      const value = await read();
      if (value !== undefined) given[name] = value;
    }
    if (declared.stoppable) session.untilStopped();
    const result = await declared.run?.(session, given);
    if (result === undefined) return;
    await session.print(result, (safe) => declared.print?.(safe, given, session) ?? []);
    if (declared.failed?.(result)) process.exitCode = 1;
  });
}

function wordsOf({ usage }: Command) {
  const words = usage.split(" ");
  const names = words.filter((word) => /^[a-z]/.test(word));
  return { names, rest: words.slice(names.length) };
}

type Field = ReturnType<typeof fieldOf>;

/** What the field's schema says about how it is typed. */
function fieldOf({ usage, fields, flags, stdin }: Command, name: string) {
  const outer = fields[name];
  if (!outer) throw new Error(`\`${usage}\` has no field ${name}.`);
  let schema: z.core.$ZodType = outer;
  let { description = "" } = outer;
  let fallback: unknown;
  while (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) {
    if (schema instanceof z.ZodDefault) fallback = schema.def.defaultValue;
    schema = schema.unwrap();
    description ||= z.globalRegistry.get(schema)?.description ?? "";
  }
  const item = schema instanceof z.ZodArray ? schema.element : schema;
  const isList = item !== schema;
  const value = item instanceof z.ZodNumber ? "n" : kebabCase(name);
  const derived =
    item instanceof z.ZodBoolean
      ? `--${fallback ? "no-" : ""}${kebabCase(name)}`
      : `--${kebabCase(name)} <${value}${isList ? "..." : ""}>`;
  const flag = flags?.[name] ?? (name === "message" ? "-m, --message <text>" : derived);
  const readsStdin = flag.startsWith("-m,") || Boolean(stdin?.includes(name));
  const help = [
    description.replace(/^[A-Z](?![A-Z])/, (first) => first.toLowerCase()),
    readsStdin && (flag.includes("<") ? "- reads standard input" : "read from standard input"),
  ];
  return {
    flag,
    help: help.filter(Boolean).join("; "),
    hasFlag: !(item instanceof z.ZodObject || item instanceof z.ZodRecord),
    isRequired: !outer._zod.optin,
    isList,
    fallback: fallback && /string|number/.test(typeof fallback) ? fallback : undefined,
    readsStdin,
    choices: item instanceof z.ZodEnum ? item.options.map(String) : undefined,
    parse: item instanceof z.ZodNumber ? (item.isInt ? wholeNumber : decimal) : undefined,
  };
}

function addArgument(parser: Parser, term: string, index: number, field: Field, session: Session) {
  const argument = new Argument(term, field.help);
  if (field.choices) argument.choices(field.choices);
  // A list is checked by its command, which may take other spellings too.
  if (argument.variadic) argument.argParser(repeated);
  parser.addArgument(argument);
  return async () => {
    const value: unknown = parser.processedArgs[index];
    if (!argument.variadic) return orStdin(value, field, session);
    const words = (value ?? []) as string[];
    return field.isList ? words : words.join(" ");
  };
}

function addFlag(parser: Parser, field: Field, session: Session) {
  const option = new Option(field.flag, field.help).makeOptionMandatory(field.isRequired);
  if (field.choices) option.choices(field.choices);
  else if (field.isList) option.argParser(repeated);
  else if (field.parse) option.argParser(field.parse);
  parser.addOption(option.default(field.fallback));
  return async () => orStdin(parser.getOptionValue(option.attributeName()), field, session);
}

/** A switch, such as `--token-stdin`, stands for `-`. */
function orStdin(value: unknown, { readsStdin }: Field, session: Session): unknown {
  const isStdin = readsStdin && (value === "-" || value === true);
  return isStdin ? session.file("-", limits.documentBytes) : value;
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

function decimal(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

/** For a list whose flag has no "...": unlike a variadic flag, a repeated one lets an argument follow. */
function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

const camelCase = (name: string) => name.replace(/-./g, (pair) => pair.charAt(1).toUpperCase());
const kebabCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
