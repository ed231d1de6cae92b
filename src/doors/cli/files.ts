import type { Command } from "../../store/workspace/command.ts";

type File = [heading: string, names: string, load: () => Promise<{ default: Command[] }>];

/** Which file declares which commands, in the order of the help. A run loads only those it names. */
export const files: readonly File[] = [
  ["Workbench", "open review demo", () => import("./commands/workbench.ts")],
  ["Propose", "propose", () => import("./commands/propose.ts")],
  ["Propose", "check apply", () => import("../../kinds/code/commands.ts")],
  ["Review", "inbox", () => import("../../review/commands/inbox.ts")],
  ["Review", "show log search", () => import("../../evidence/stream/commands.ts")],
  ["Review", "diff wait", () => import("../../review/commands/read.ts")],
  [
    "Review",
    "comment reply correct resolve reopen ask answer report",
    () => import("../../review/commands/discuss.ts"),
  ],
  [
    "Decide",
    "accept request-changes reject submit withdraw",
    () => import("../../review/commands/decide.ts"),
  ],
  ["Decide", "publish", () => import("../../interop/pulls/commands.ts")],
  ["Land", "land why", () => import("../../kinds/code/landing/commands.ts")],
  ["Land", "gate", () => import("./commands/gate.ts")],
  ["Documents", "doc", () => import("../../kinds/documents/commands.ts")],
  ["Documents", "doc judgments", () => import("../../kinds/documents/review-commands.ts")],
  ["Documents", "runner run", () => import("../../runners/commands.ts")],
  ["State", "ingest", () => import("../../evidence/ingest/commands.ts")],
  ["State", "state", () => import("../../kinds/records/commands/records.ts")],
  ["State", "state packet", () => import("../../kinds/records/commands/reviews.ts")],
  ["State", "policy persona", () => import("../../kinds/records/commands/declarations.ts")],
  ["Context", "remember fact", () => import("../../kinds/facts/commands.ts")],
  ["Context", "context brief", () => import("../../agents/context/commands.ts")],
  ["Context", "context", () => import("../../teams/instances/pressure-command.ts")],
  ["Context", "trace", () => import("./commands/trace.ts")],
  ["Agents", "setup", () => import("../../agents/setup/commands.ts")],
  ["Agents", "hook", () => import("./commands/hook.ts")],
  ["Agents", "webhook", () => import("../../agents/commands.ts")],
  ["Agents", "mcp", () => import("./commands/mcp.ts")],
  ["Trust", "key trust", () => import("../../trust/commands.ts")],
  ["Trust", "checkpoint receipt", () => import("../../upkeep/proof/commands.ts")],
  ["Trust", "erase compact", () => import("../../upkeep/erasure/commands.ts")],
  ["Trust", "secrets", () => import("../../trust/secrets/commands.ts")],
  ["Sources", "source", () => import("../../sources/commands.ts")],
  ["Sources", "instance federation", () => import("../../teams/instances/commands.ts")],
  ["Teams", "export sync remote quarantine", () => import("../../teams/sync/commands.ts")],
  ["Teams", "import", () => import("../../teams/sync/import-command.ts")],
  ["Teams", "serve", () => import("./commands/serve.ts")],
  ["Teams", "token", () => import("../../teams/tokens/commands.ts")],
  [
    "Ledger",
    "status verify rebuild doctor backup",
    () => import("../../upkeep/health/commands.ts"),
  ],
  ["Ledger", "restore store", () => import("./commands/store.ts")],
];

/** What `--help` lists. */
export const DAILY =
  "open review demo propose check inbox show search diff wait comment answer accept request-changes reject land remember context setup".split(
    " ",
  );
