import type { Event, StoredEvent } from "../ledger/event.ts";

// The port that `src/trust` implements.

/** One user's choices for one store. */
export interface TrustSettings {
  /** The ref from which the committed files are read. */
  ref?: string;
  /** Only what an enrolled person's key signed counts, also when it was written here. */
  requireEnrolled?: boolean;
  /** As if the project required passkeys. */
  requirePasskey?: boolean;
  /** Branches that have moved on from `ref`. One that requires passkeys says which count. */
  laterRefs?: string[];
}

export interface TrustSource {
  settings(): Promise<TrustSettings>;
  /** Under the user's settings, or with some of them changed. */
  current(changes?: TrustSettings): Promise<Trust>;
  /** Call it after changing anything that trust is read from. */
  refresh(): void;
}

/** Asks for a touch if an event needs one, and gives signatures by event id. It fails without. */
export type PasskeySigner = (events: readonly Event[]) => Promise<ReadonlyMap<string, string>>;

export interface PasskeyPrompt {
  /** Where the page that asks is served. */
  site: string;
  /** Asking takes the person away from where they are. */
  onlyIfRequired?: true;
  /** Takes WebAuthn's request options, and gives the browser's answer; nothing, if they cancel. */
  ask(options: object, events: readonly Event[]): Promise<unknown>;
}

/** What a project's committed files say of passkeys. */
export interface PasskeyRules {
  /** In every challenge, so that no signature carries over to another project. */
  project?: string;
  required: boolean;
  /** The acts that count without one. */
  earlier: readonly string[];
  enrolled: readonly { actor: string; did: string }[];
  warnings: readonly string[];
}

/** One user's trust at one moment. It is never stored, and never enters the view hash. */
export interface Trust {
  /** Changes whenever `counts` might. */
  fingerprint: string;
  /** What is wrong with the files that it was read from. */
  warnings: readonly string[];
  passkeys: PasskeyRules;
  provenanceOf(event: StoredEvent): Promise<Provenance>;
  /** For an event that exercises a person's authority: whether it takes effect here. */
  counts(event: StoredEvent, withoutPasskey?: boolean): Promise<boolean>;
}

export interface Provenance {
  signature: "valid" | "untrusted" | "invalid" | "unsigned";
  signers: string[];
  passkey?: "valid" | "untrusted" | "missing";
  signedTime?: string;
  attribution: {
    name: string | null;
    kind: string | null;
    actsFor: string[];
    ambiguous: boolean;
    warning?: string;
  };
}
