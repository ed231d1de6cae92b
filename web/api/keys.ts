import type { Input, OperationName } from "./client.ts";

/** Where a read's result is cached. What is "live" is read again after every event. */
export function readKey<Name extends OperationName>(
  operation: Name,
  input: Input<Name> | undefined,
  immutable = false,
) {
  return [immutable ? "immutable" : "live", operation, input];
}

export function textKey(ref: string | undefined) {
  return ["immutable", "content", ref];
}
