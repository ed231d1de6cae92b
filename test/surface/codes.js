import { readFileSync } from "node:fs";
import { isCallExpression, isStringLiteral } from "typescript/ast/is";
import { TypeFlags } from "typescript/sync";
import { nodesUnder } from "./types.js";

const CAPITALS = /^[A-Z][A-Z_]+$/;

/**
 * Codes are written out where they arise, so the source is their only list. An error's has the type
 * `Uppercase<string>`; a listed problem's goes into a field or a parameter named `code`.
 */
export function codesOf({ program, checker }) {
  const literals = program
    .getRootFileNames()
    .filter(
      (file) => !file.includes("/conformance") && /"[A-Z_]{4,}"/.test(readFileSync(file, "utf8")),
    )
    .flatMap((file) => nodesUnder(program.getSourceFile(file)))
    .filter((node) => isStringLiteral(node) && CAPITALS.test(node.text));
  const holderOf = (node, { parent } = node) =>
    isCallExpression(parent)
      ? checker.getResolvedSignature(parent).getParameters()[parent.arguments.indexOf(node)]?.name
      : parent.name?.text;

  const errors = literals.filter(
    (node) => checker.getContextualType(node)?.flags & TypeFlags.StringMapping,
  );
  const problems = literals.filter((node) => holderOf(node) === "code");
  const names = new Set([...errors, ...problems].map(({ text }) => text));
  return [...names]
    .sort()
    .map((code) => ({ code, isError: errors.some(({ text }) => text === code) }));
}
