/** Countersign's share of one file in a project. A missing file reads as empty. */
export interface Part {
  /** From the project's root. */
  path: string;
  purpose: "server" | "skill" | "hook" | "approval" | "manifest";
  /** The same text where the part is there already. Throws where the text cannot be read. */
  add: (text: string) => string;
  /** The same text where the part is absent, and nothing where the file held no more. */
  remove: (text: string) => string | undefined;
}

export function newlineOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
