import { isCallExpression } from "typescript/ast/is";
import { nodesUnder, schemaOf } from "./types.js";

/** By its usage, the JSON of each `customCommand`: the type that its `run` returns. */
export function customResults({ program, checker }) {
  const calls = program
    .getSourceFileNames()
    .filter((file) => /\/src\/.*command/.test(file))
    .flatMap((file) => nodesUnder(program.getSourceFile(file)))
    .filter((node) => isCallExpression(node) && node.expression.text === "customCommand");
  const entries = calls.map(({ arguments: [usage, , declared] }) => {
    const run = checker.getTypeOfPropertyOfType(checker.getTypeAtLocation(declared), "run");
    const result = checker.getAwaitedType(run.getCallSignatures()[0].getReturnType());
    const schema = schemaOf(checker, result);
    return [usage.text, schema.type !== "void" && schema];
  });
  return new Map(entries);
}
