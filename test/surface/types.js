import { join } from "node:path";
import { API, SymbolFlags, TypeFlags } from "typescript/sync";
import { root } from "./product.js";

const PRIMITIVES = {
  string: TypeFlags.String | TypeFlags.TemplateLiteral | TypeFlags.StringMapping,
  number: TypeFlags.Number,
  boolean: TypeFlags.Boolean,
  null: TypeFlags.Null,
  any: TypeFlags.Any | TypeFlags.Unknown,
  void: TypeFlags.Void,
  undefined: TypeFlags.Undefined,
};
const YIELDING = new Set(["Promise", "Iterable", "AsyncIterable", "AsyncGenerator"]);

/** Gives `read` the compiler's view of `src`. */
export function withCompiler(read) {
  const api = new API({ cwd: root });
  try {
    const openProjects = [join(root, "tsconfig.json")];
    return read(api.createSnapshot({ openProjects }).getProjects()[0]);
  } finally {
    api.close();
  }
}

/** A type as the JSON Schema that `factsOf` reads. `nameOf` may stop it at a type held elsewhere. */
export function schemaOf(checker, outermost, nameOf = () => undefined) {
  function convert(type, within) {
    if (within.includes(type.id)) return {};
    const inner = (part) => convert(part, [...within, type.id]);
    const name = within.length > 0 && nameOf(type);
    if (name) return { type: name };
    const primitive = Object.keys(PRIMITIVES).find((key) => type.flags & PRIMITIVES[key]);
    if (primitive) return { type: primitive };
    if (type.isLiteralType()) return { const: type.value };
    if (type.isUnionType()) return unionOf(type.getTypes().map(inner));
    if (type.isIntersectionType()) {
      const branded = type.getTypes().find((part) => !part.isObjectType());
      if (branded) return inner(branded);
    } else if (!type.isObjectType())
      return { type: checker.typeToString(type).replaceAll(" | ", "|") };

    const parts = () => checker.getTypeArguments(type).map(inner);
    if (checker.isArrayType(type) || checker.isTupleType(type))
      return { type: "array", items: { anyOf: parts() } };
    const [signature] = type.getCallSignatures();
    if (signature) return functionOf(signature, inner);
    const symbol = type.getSymbol();
    if (symbol && !symbol.name.startsWith("__") && isForeign(symbol))
      return { type: symbol.name, yields: YIELDING.has(symbol.name) ? parts()[0] : undefined };
    return objectOf(type, inner);
  }

  function functionOf(signature, inner) {
    const parameters = signature.getParameters().map((parameter) => {
      const { questionToken, initializer } = parameter.valueDeclaration?.resolve() ?? {};
      const optional = Boolean(questionToken ?? initializer);
      const schema = inner(checker.getTypeOfSymbol(parameter));
      return { optional, schema: optional ? withoutUndefined(schema) : schema };
    });
    return { type: "function", parameters, returns: inner(signature.getReturnType()) };
  }

  function objectOf(type, inner) {
    const fields = type.getProperties().filter(({ name }) => !name.startsWith("__"));
    const types = checker.getTypeOfSymbol(fields);
    const object = { type: "object", properties: {}, required: [] };
    for (const [index, { name, flags }] of fields.entries()) {
      const schema = inner(types[index]);
      if (schema.type === "undefined") continue;
      object.properties[name] = withoutUndefined(schema);
      const isOptional = flags & SymbolFlags.Optional || object.properties[name] !== schema;
      if (!isOptional) object.required.push(name);
    }
    const values = type.getStringIndexType();
    const [constructor] = type.getConstructSignatures();
    if (constructor) return functionOf(constructor, inner);
    return { ...object, additionalProperties: values && inner(values) };
  }

  return convert(outermost, []);
}

function unionOf(anyOf) {
  const isBoolean = (schema) => typeof schema.const === "boolean";
  if (anyOf.filter(isBoolean).length < 2) return { anyOf };
  return { anyOf: [...anyOf.filter((schema) => !isBoolean(schema)), { type: "boolean" }] };
}

function withoutUndefined(schema) {
  const rest = schema.anyOf?.filter(({ type }) => type !== "undefined");
  return rest && rest.length < schema.anyOf.length ? { anyOf: rest } : schema;
}

function isForeign({ declarations }) {
  return (
    declarations.length > 0 && declarations.every(({ path }) => /node_modules|^bundled:/.test(path))
  );
}

/** What an imported or exported name stands for. */
export function targetOf(checker, symbol) {
  return symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

export function nodesUnder(parent) {
  const nodes = [];
  const visit = (node) => {
    nodes.push(node);
    node.forEachChild(visit);
  };
  parent.forEachChild(visit);
  return nodes;
}
