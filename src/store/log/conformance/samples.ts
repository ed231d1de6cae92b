import { sha256 } from "../../../base/hash.ts";
import type { Batch, Content, Entry } from "../port.ts";

/** An observation named `name`. Another `body` under the same name is a conflicting fact. */
export function entry(name: string, fields: Partial<Entry> = {}): Entry {
  const { body = JSON.stringify({ name }) } = fields;
  const id = sha256(JSON.stringify([name, body]));
  return { id, key: sha256(name), body, tags: [], signatures: [], ...fields };
}

export function content(data: string | Uint8Array): Content {
  const bytes = Buffer.from(data);
  return { hash: sha256(bytes), bytes };
}

export function batchOf(...entries: Entry[]): Batch {
  return { entries };
}

export type FullBatch = Batch & Required<Pick<Batch, "contents" | "cursor">>;

/** A batch with every part: `size` entries under the tag `name`, their content, and a cursor. */
export function fullBatch(name: string, size: number, contentBytes = 100): FullBatch {
  const parts = times(size, (n) => `${name} part ${n}`);
  return {
    entries: parts.map((part) => entry(part, { tags: [name], signatures: [`signed ${part}`] })),
    contents: parts.map((part) => content(part.padEnd(contentBytes, "."))),
    cursor: { name, value: "moved" },
  };
}

export function times<T>(count: number, make: (n: number) => T): T[] {
  return Array.from({ length: count }, (_, n) => make(n));
}
