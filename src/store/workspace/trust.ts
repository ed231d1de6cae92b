import type { StoredEvent } from "../ledger/event.ts";

// The port that `src/trust` implements.

/** One user's choices for one store. */
export interface TrustSettings {
  /** The ref from which the committed files are read. */
  ref?: string;
  /** Only what an enrolled person's key signed counts, also when it was written here. */
  requireEnrolled?: boolean;
}

export interface TrustSource {
  settings(): Promise<TrustSettings>;
  /** Under the user's settings, or with some of them changed. */
  current(changes?: TrustSettings): Promise<Trust>;
  /** Call it after changing anything that trust is read from. */
  refresh(): void;
}

/** One user's trust at one moment. It is never stored, and never enters the view hash. */
export interface Trust {
  /** Changes whenever `counts` might. */
  fingerprint: string;
  /** What is wrong with the files that it was read from. */
  warnings: readonly string[];
  provenanceOf(event: StoredEvent): Provenance;
  /** For an event that exercises a person's authority: whether it takes effect here. */
  counts(event: StoredEvent): boolean;
}

export interface Provenance {
  signature: "valid" | "untrusted" | "invalid" | "unsigned";
  signers: string[];
  signedTime?: string;
  attribution: {
    name: string | null;
    kind: string | null;
    actsFor: string[];
    ambiguous: boolean;
    warning?: string;
  };
}
