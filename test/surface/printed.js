import { isCallExpression, isIdentifier } from "typescript/ast/is";
import { nodesUnder, schemaOf, targetOf } from "./types.js";

const methodOf = (node) => isCallExpression(node) && node.expression.name?.text;

/**
 * What the action on a line of `src` prints under `--json`: the types that it
 * gives to `session.print`, by itself or through other functions of the command line.
 */
export function printedBy({ program, checker }, { file, line }) {
  const source = program.getSourceFile(file);
  const action = nodesUnder(source).find(
    (node) =>
      methodOf(node) === "action" &&
      source.getLineAndCharacterOfPosition(node.expression.end).line === line,
  );
  const calls = reachedFrom(checker, action.arguments[0]).filter(isCallExpression);
  const runs = calls
    .filter((call) => methodOf(call) === "run")
    .map((call) => ({
      name: checker.getTypeOfPropertyOfType(checker.getTypeAtLocation(call.arguments[0]), "name")
        ?.value,
      result: checker.getAwaitedType(checker.getTypeAtLocation(call)),
    }));
  const types = new Set(
    calls
      .filter((call) => methodOf(call) === "print")
      .map((call) => checker.getTypeAtLocation(call.arguments[0])),
  );
  const operationOf = (type) => runs.find(({ result }) => result.id === type.id)?.name;
  const others = [...types].filter((type) => !operationOf(type));
  return {
    operations: [...types].flatMap((type) => operationOf(type) ?? []),
    schema: others.length > 0 && { anyOf: others.map((type) => schemaOf(checker, type)) },
  };
}

function reachedFrom(checker, start) {
  const bodies = new Set([start]);
  const nodes = [];
  for (const body of bodies) {
    const own = [body, ...nodesUnder(body)];
    nodes.push(...own);
    for (const symbol of checker.getSymbolAtLocation(own.filter(isIdentifier))) {
      const declaration = symbol && declarationOf(checker, symbol);
      const declared = declaration?.initializer ?? declaration;
      if (declared?.body && !declared.parent.members) bodies.add(declared);
    }
  }
  return nodes;
}

function declarationOf(checker, symbol) {
  const { valueDeclaration } = targetOf(checker, symbol);
  return /src\/doors\/cli\/(?!render\/)/.test(valueDeclaration?.path)
    ? valueDeclaration.resolve()
    : undefined;
}
