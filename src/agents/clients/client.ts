import {
  type Conversation,
  type HookAnswer,
  type HookEvent,
  WAIT_SECONDS,
} from "../hooks/events.ts";

/** All that Countersign knows of one client. Every hook loads these, so they import no package. */
export interface Client {
  title: string;
  /** What it leaves in a project or in the user's home. */
  folders: string[];
  /** `entry` is given the words that start the server. */
  server: { path: string; key: string; entry(words: string[]): object };
  skills: string;
  /** The rule files that it loads by itself, whether it follows `@path` lines, and where it cuts a file. */
  rules: { paths: string[]; includes?: true; characters?: number };
  /** `command` is the shell line that runs the hook, and `wait` says that a turn's end waits. */
  hooks:
    | { path: string; events(command: string, wait: boolean): Record<string, HookEntry[]> }
    | { path: string; program(command: string): string };
  /** Members of lists in its settings, which spare the person an approval for each call. */
  approvals?: { path: string; list: string[]; member: unknown }[];
  /** A field that one of its files must have, beside Countersign's own. */
  required?: { path: string; field: string; value: string | number };
  /** The same server, skill and hooks as a folder that serves every project, and how to load it. */
  plugin?: { manifest: string; load: string };
  /** What a person does once, before it reads the project's files. */
  trustStep?: string;
  /** Nothing where there is nothing to do, or where another client ran this one's hook. */
  read(payload: unknown): Heard | undefined;
  /** What the hook prints, as JSON. */
  write(event: HookEvent, answer: HookAnswer): object | undefined;
}

export interface Heard {
  conversation: Conversation;
  event: HookEvent;
}

interface Handler {
  command: string;
  [field: string]: unknown;
}

/** A handler, or a group that holds one. */
export type HookEntry = Handler | { matcher?: string; hooks: [Handler] };

/** A hook gives up by itself before its client would end it, so that it can say why. */
export function secondsFor(waits: boolean): number {
  return waits ? WAIT_SECONDS + 60 : 60;
}

/**
 * For a hook whose failure to start would count as a refusal, and so stop a teammate who has no
 * Countersign. It means the same in bash and in PowerShell. The hook's parent is then the shell.
 */
export const neverFailing = (command: string) => `${command}; exit 0`;

export const commandAndArgs = ([command, ...args]: string[]) => ({ command, args });

/** An editor may start a server outside the project, and fills in the folder itself. */
export const editorEntry = (words: string[]) => ({
  type: "stdio",
  ...commandAndArgs([...words, "-C", "${workspaceFolder}"]),
});

export const SHARED_SKILLS = ".agents/skills";

/** Clients that filter a server's environment let these through only when they are named. */
export const SECRET_VARIABLES = [
  "COUNTERSIGN_TOKEN",
  "COUNTERSIGN_JAZZ_SECRET",
  "PGPASSWORD",
  "SSH_AUTH_SOCK",
];

/** Copilot loads the same files in its command line and in VS Code. */
export const COPILOT_RULES = {
  paths: [
    "AGENTS.md",
    ".github/copilot-instructions.md",
    ".github/instructions/**/*.instructions.md",
  ],
};
