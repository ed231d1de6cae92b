import { sha256 } from "../../../base/hash.ts";

/** Every row has a `name`, from which its id derives: an entry's id, a content hash, a tag. */
export interface Rows {
  /** A single row. Every commit reads it and counts itself in it, which puts commits in order. */
  head: { name: string; format: number; commits: number; position: number };
  entries: {
    name: string;
    position: number;
    key: string;
    /** UTF-8, since Jazz drops a byte order mark from the start of a string. */
    body: Uint8Array;
    signatures: readonly string[];
    arrival: string | null;
    recordedAt: string;
  };
  contents: { name: string; bytes: Uint8Array; isDropped: boolean };
  tags: { name: string; position: number };
  cursors: { name: string; value: string };
  leases: { name: string; holder: string | null; fence: number; expiresAt: number };
  turns: { name: string; since: number; until: number };
}

export type Table = keyof Rows;

/** Creates or replaces a row. */
export type Put = { [Name in Table]: { table: Name; row: Rows[Name] } }[Table];

const name = "string";

// Without "latest", Jazz keeps every version of a row. With it, no value may pass 64 KB, and no
// transaction may read the table.
const tables = {
  head: { columns: { name, format: "int", commits: "float", position: "int" } },
  entries: {
    columns: {
      name,
      position: "int",
      key: "string",
      body: "bytes",
      signatures: { array: "string" },
      arrival: "string?",
      recordedAt: "string",
    },
  },
  contents: { columns: { name, bytes: "bytes", isDropped: "boolean" } },
  tags: { columns: { name, position: "int" }, history: "latest" },
  cursors: { columns: { name, value: "string" } },
  leases: {
    columns: { name, holder: "string?", fence: "int", expiresAt: "float" },
    history: "latest",
  },
  turns: { columns: { name, since: "float", until: "float" }, history: "latest" },
} satisfies Record<Table, object>;

/** The app's users may do nothing. Whoever has the folder or the admin secret is not checked. */
export const definition = {
  app: { format: 1, tables },
  permissions: {
    format: 1,
    tables: Object.fromEntries(Object.keys(tables).map((table) => [table, { read: "false" }])),
  },
};

/** A version 8 UUID, so that writers who mean the same row name the same row. */
export function rowId(table: Table, name: string): string {
  return sha256(`${table} ${name}`).replace(
    /(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/,
    "$1-$2-8$3-8$4-$5",
  );
}
