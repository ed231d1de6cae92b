/** What happens in an agent's client, and what Countersign answers, in words that no client owns. */

export interface Conversation {
  /** As `setup` names it, such as "claude-code". */
  client: string;
  /** The client's own id, the same for every event of one conversation. */
  id: string | undefined;
  /** Most clients tell it with some events only. */
  model: string | undefined;
  /** The absolute folder that the agent works in, which may be a worktree that it entered. */
  cwd: string;
}

export type HookEvent =
  /** A conversation begins, resumes or was compacted. It may come after the first prompt. */
  | { type: "start" }
  | { type: "prompt"; text: string }
  /** A tool is about to write these files. The paths are absolute. */
  | { type: "edit"; paths: string[] }
  /** The command is empty for any other tool that may write files. */
  | { type: "shell"; command: string }
  /** Such a command has ended, and has left nothing running as far as the client tells. */
  | { type: "shell-end" }
  /** The agent asks to leave plan mode. `path` is where the client keeps the plan. */
  | { type: "plan"; text: string; path: string | undefined }
  /** `message` is the agent's last; `sentBack` says that a hook prolonged this turn already. */
  | { type: "turn-end"; message: string | undefined; sentBack: boolean };

/** An empty answer leaves the client to do as it would without the hook. */
export interface HookAnswer {
  /** Text for the model. It goes with every event but a turn's end, where the client takes any. */
  context?: string;
  /** One line for the person, such as why the hook failed. */
  notice?: string;
  decision?: HookDecision;
}

export type HookDecision =
  /** Approves a plan, so that the client does not ask. */
  | { type: "allow" }
  /** Leaves an edit, a command or a plan to the client's own question. */
  | { type: "ask"; reason: string }
  /** Refuses an edit, a command or a plan. The model reads the reason. */
  | { type: "deny"; reason: string }
  /** At a turn's end, sends the agent back to work with the message. */
  | { type: "resume"; message: string };

/** What `setup` chose. They reach `countersign hook` as flags of the same names. */
export interface HookOptions {
  /** A turn's end waits for the decision. */
  wait: boolean;
  /** A shell command that pushes is checked. */
  guard: boolean;
}

/** How long a hook may wait for a person. `setup` tells each client to allow a little more. */
export const WAIT_SECONDS = 3600;
