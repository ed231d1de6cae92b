import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SymbolFlags } from "typescript/sync";
import { factsOf } from "./facts.js";
import { root } from "./product.js";
import { schemaOf, targetOf } from "./types.js";

/** These follow from the operations, whose own snapshot holds them. */
const FROM_THE_REGISTRY = new Set(["Input", "Output", "OperationName"]);

/** Each export of each entry point in package.json, with the facts of its type. */
export function libraryOf({ program, checker }) {
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const exported = Object.entries(manifest.exports).flatMap(([subpath, { types }]) => {
    if (!types) return [];
    const file = join(root, types.replace("dist/types", "src").replace(".d.ts", ".ts"));
    const module = checker.getSymbolAtLocation(program.getSourceFile(file));
    return checker.getExportsOfModule(module).map((alias) => {
      const symbol = targetOf(checker, alias);
      const isValue = Boolean(symbol.flags & SymbolFlags.Value);
      const declared = symbol.flags & SymbolFlags.Type && checker.getDeclaredTypeOfSymbol(symbol);
      const type = isValue ? checker.getTypeOfSymbol(symbol) : declared;
      return {
        entry: manifest.name + subpath.slice(1),
        name: alias.name,
        isValue,
        type,
        declared,
        ways: new Set(),
      };
    });
  });

  const named = exported.filter(({ isValue }) => !isValue);
  const facts = new Map(exported.map((each) => [each, []]));

  // A type that programs hand in may not demand more, and one that they are given may not offer less.
  function reach(item, way) {
    if (item.ways.has(way) || FROM_THE_REGISTRY.has(item.name)) return;
    item.ways.add(way);
    const nameOf = ({ id }) =>
      exported.find((each) => each !== item && each.declared.id === id)?.name;
    const found = factsOf(way, schemaOf(checker, item.type, nameOf));
    facts.get(item).push(...found);
    for (const fact of found)
      for (const other of named) if (fact.types.includes(other.name)) reach(other, fact.way);
  }
  for (const item of exported) if (item.isValue) reach(item, "out");
  for (const item of named)
    if (item.ways.size === 0) for (const way of ["in", "out"]) reach(item, way);

  return exported
    .map((item) => ({
      entry: item.entry,
      name: item.name,
      isValue: item.isValue,
      facts: facts.get(item),
    }))
    .sort((a, b) => a.entry.localeCompare(b.entry, "en") || a.name.localeCompare(b.name, "en"));
}
