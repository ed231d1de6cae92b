/**
 * A snapshot is a fact a line. Most say what may stand at one place of an input or an output:
 *
 *   inbox in limit?: integer; maximum 1000
 *   inbox out items[].status: "open" | "rejected"
 *   countersign inbox out = inbox
 *
 * In a path, `[]` is a list's item, `*` any key, `<kind=code>` one variant, `(1)` a function's first
 * parameter, `()` its result, and `<>` what a promise or an iterable yields.
 */

const FACT = /^(.+?) (in|out)(?: (\S+?))?(\?)?: (.+)$/;
export const SAME_OUTPUT = /^(.+) out = (.+)$/;
const STEP = /\[\]|\(\d*\)|<[^>]*>|\.?[^.[(<]+/g;

export const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
export const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];
export const DEMANDS = ["pattern", "format"];
const KEPT = [...LOWER_BOUNDS, ...UPPER_BOUNDS, ...DEMANDS, "default", "short"];

const opposite = (way) => (way === "in" ? "out" : "in");

/** A JSON Schema's facts. `parameters`, `returns` and `yields` extend it to the library's types. */
export function factsOf(way, root) {
  function alternativesOf(schema, within) {
    const target = schema.$ref && (root.$defs?.[schema.$ref.split("/").at(-1)] ?? root);
    // A type that holds itself is followed once.
    if (target) return within.includes(target) ? [{}] : alternativesOf(target, [...within, target]);
    const { anyOf, oneOf, ...shared } = schema;
    const union = anyOf ?? oneOf;
    if (!union) return [{ ...schema, within }];
    return union.flatMap((each) => alternativesOf({ ...shared, ...each }, within));
  }

  function at(path, way, schemas, { optional = false, within = [] } = {}) {
    const alternatives = schemas.flatMap((schema) => alternativesOf(schema, within));
    const options = { within: alternatives.flatMap((each) => each.within ?? []) };
    const below = (step, keyword) => {
      const found = alternatives
        .map((each) => each[keyword])
        .filter((each) => each instanceof Object);
      return found.length > 0 ? at(path + step, way, found, options) : [];
    };
    const types = [...new Set(alternatives.flatMap((each) => typesOf(each, way)))].sort();
    const terms = way === "in" ? termsOf(alternatives) : {};
    if (types.includes("any")) return [{ way, path, optional, types: ["any"], terms: {} }];
    const { parameters = [] } = alternatives.find((each) => each.parameters) ?? {};
    return [
      { way, path, optional, types, terms },
      ...variantsOf(alternatives.filter(({ properties }) => properties)).flatMap(([tag, objects]) =>
        fieldsOf(objects).flatMap(({ name, found, optional }) =>
          at(`${path}${tag}.${name}`, way, found, { ...options, optional }),
        ),
      ),
      ...below(".*", "additionalProperties").filter(({ types }) => types[0] !== "any"),
      ...below("[]", "items"),
      ...parameters.flatMap(({ schema, optional }, index) =>
        at(`${path}(${index + 1})`, opposite(way), [schema], { optional }),
      ),
      ...below("()", "returns"),
      ...below("<>", "yields"),
    ];
  }

  return at("", way, [root]).map((fact) => ({ ...fact, path: fact.path.replace(/^\./, "") }));
}

function typesOf(schema, way) {
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return values.map((value) => JSON.stringify(value));
  return [schema.type ?? "any"].flat().map((type) => {
    if (type === "integer" && way === "out") return "number";
    return type === "array" ? "list" : type;
  });
}

/** Bounds and defaults, but not the bounds that every integer has. */
function termsOf(alternatives) {
  const merged = Object.assign({}, ...alternatives);
  const names = KEPT.filter((name) => name in merged);
  return Object.fromEntries(
    names
      .filter((name) => merged[name] !== Number.MAX_SAFE_INTEGER)
      .filter((name) => merged[name] !== Number.MIN_SAFE_INTEGER)
      .filter((name) => name !== "pattern" || !merged.format)
      .map((name) => [name, merged[name]]),
  );
}

/** Objects that one field tells apart are held apart. Others are held as one. */
function variantsOf(objects) {
  const tagsBy = (name) => objects.map(({ properties }) => properties[name]?.const);
  const name = Object.keys(objects[0]?.properties ?? {})
    .sort()
    .find((name) => {
      const tags = tagsBy(name);
      return !tags.includes(undefined) && new Set(tags).size === objects.length;
    });
  if (objects.length < 2 || !name) return [["", objects]];
  return tagsBy(name).map((tag, index) => [`<${name}=${tag}>`, [objects[index]]]);
}

function fieldsOf(objects) {
  const names = new Set(objects.flatMap(({ properties }) => Object.keys(properties)));
  return [...names].sort().map((name) => ({
    name,
    found: objects.flatMap(({ properties }) => properties[name] ?? []),
    optional: !objects.every(({ required }) => required?.includes(name)),
  }));
}

/** The path that holds this one, and what must stand there for it to. */
export function parentOf(path) {
  const step = path.match(STEP)?.at(-1);
  if (step === undefined) return undefined;
  return { path: path.slice(0, -step.length), type: step === "[]" ? "list" : "object" };
}

/** It leaves out the lines that those below them imply, which `readFacts` restores. */
export function linesOf(owner, facts) {
  const implied = new Set(
    facts.map(({ path }) => parentOf(path)).map((parent) => `${parent?.path}: ${parent?.type}`),
  );
  return facts.flatMap((fact) => {
    const rest = `${fact.optional ? "?" : ""}: ${wordsOf(fact)}`;
    if (implied.has(fact.path + rest)) return [];
    return `${owner} ${fact.way}${fact.path && ` ${fact.path}`}${rest}`;
  });
}

function wordsOf({ types, terms }) {
  const stated = Object.entries(terms).map(([name, value]) => `${name} ${JSON.stringify(value)}`);
  return [types.join(" | "), ...stated].join("; ");
}

export function placeOf({ owner, way, path }) {
  return `${owner} ${way} ${path}`.trimEnd();
}

/** Facts by their place. A line of any other form is a fact as it stands. */
export function readFacts(lines) {
  const facts = new Map();
  const add = (fact) => facts.set(placeOf(fact), fact);
  for (const line of lines.filter((line) => !SAME_OUTPUT.test(line))) {
    const [, owner, way, path = "", optional, words] = FACT.exec(line) ?? [];
    if (owner) add({ owner, way, path, optional: Boolean(optional), ...readWords(words) });
    else facts.set(line, {});
  }
  for (const [, owner, source] of lines.map((line) => SAME_OUTPUT.exec(line) ?? [])) {
    if (!owner) continue;
    const shared = [...facts.values()].filter((fact) => fact.owner === source);
    for (const fact of shared) if (fact.way === "out") add({ ...fact, owner });
  }
  // What is added on the way is visited too, so this reaches the root.
  for (const { owner, way, path = "" } of facts.values()) {
    const parent = parentOf(path);
    if (!parent || path.endsWith(")") || facts.has(placeOf({ owner, way, ...parent }))) continue;
    add({ owner, way, path: parent.path, optional: false, types: [parent.type], terms: {} });
  }
  return facts;
}

function readWords(words) {
  const [types, ...terms] = words.split(new RegExp(`; (?=(?:${KEPT.join("|")}) )`));
  const named = terms.map((term) => /^(\w+) (.*)$/.exec(term));
  return {
    types: types.split(" | "),
    terms: Object.fromEntries(named.map(([, name, value]) => [name, JSON.parse(value)])),
  };
}
