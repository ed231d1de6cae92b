import type { Declare } from "./command.ts";

interface Group {
  heading: string;
  names: readonly string[];
  load(): Promise<{ default: Declare }>;
}

/** Which file declares which commands, in the order of `--help`. A run loads only its own file. */
export const groups: readonly Group[] = [
  {
    heading: "Workbench",
    names: ["open", "review", "demo"],
    load: () => import("./commands/workbench.ts"),
  },
  {
    heading: "Propose",
    names: ["propose", "check", "apply"],
    load: () => import("./commands/code.ts"),
  },
  { heading: "Review", names: ["inbox"], load: () => import("./commands/inbox.ts") },
  { heading: "Review", names: ["show", "diff", "wait"], load: () => import("./commands/read.ts") },
  {
    heading: "Review",
    names: ["comment", "reply", "correct", "resolve", "reopen", "ask", "answer", "report"],
    load: () => import("./commands/discuss.ts"),
  },
  {
    heading: "Decide",
    names: ["accept", "request-changes", "reject", "submit", "withdraw"],
    load: () => import("./commands/decide.ts"),
  },
  { heading: "Land", names: ["land", "gate", "why"], load: () => import("./commands/landing.ts") },
  { heading: "Documents", names: ["doc", "judgments"], load: () => import("./commands/doc.ts") },
  { heading: "Documents", names: ["runner", "run"], load: () => import("./commands/runner.ts") },
  { heading: "State", names: ["ingest"], load: () => import("./commands/ingest.ts") },
  {
    heading: "State",
    names: ["state", "packet", "policy", "persona"],
    load: () => import("./commands/state.ts"),
  },
  { heading: "State", names: ["remember", "fact"], load: () => import("./commands/remember.ts") },
  { heading: "Context", names: ["context", "brief"], load: () => import("./commands/context.ts") },
  { heading: "Context", names: ["trace"], load: () => import("./commands/trace.ts") },
  {
    heading: "Agents",
    names: ["setup", "mcp", "hook", "webhook"],
    load: () => import("./commands/agents.ts"),
  },
  { heading: "Trust", names: ["key", "trust"], load: () => import("./commands/trust.ts") },
  { heading: "Trust", names: ["checkpoint", "receipt"], load: () => import("./commands/proof.ts") },
  { heading: "Trust", names: ["erase", "compact"], load: () => import("./commands/erasure.ts") },
  { heading: "Trust", names: ["secrets"], load: () => import("./commands/secrets.ts") },
  { heading: "Sources", names: ["source"], load: () => import("./commands/source.ts") },
  {
    heading: "Sources",
    names: ["instance", "federation"],
    load: () => import("./commands/instance.ts"),
  },
  {
    heading: "Teams",
    names: ["export", "import", "sync", "remote"],
    load: () => import("./commands/exchange.ts"),
  },
  { heading: "Teams", names: ["serve", "token"], load: () => import("./commands/serve.ts") },
  { heading: "Teams", names: ["store"], load: () => import("./commands/store.ts") },
  { heading: "Ledger", names: ["log", "search"], load: () => import("./commands/stream.ts") },
  {
    heading: "Ledger",
    names: ["status", "verify", "rebuild", "doctor", "quarantine", "backup", "restore"],
    load: () => import("./commands/health.ts"),
  },
  { heading: "Shell", names: ["completion"], load: () => import("./commands/completion.ts") },
];
