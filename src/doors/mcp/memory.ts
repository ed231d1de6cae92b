import * as z from "zod";
import { giveContext } from "../../agents/context/packages.ts";
import { remember } from "../../kinds/facts/remember.ts";
import { showPackage } from "../../teams/instances/package.ts";
import { agentPackageText, toolCallsOf } from "../../teams/instances/package-text.ts";
import { invokeForModel } from "../../trust/secrets/redaction.ts";
import { describeProposed } from "./propose.ts";
import { defineTool } from "./tool.ts";
import { from, worktree } from "./worktree.ts";

/** What a client takes in one result without a warning. */
const MOST_TOKENS = 8_000;

export const contextTool = defineTool({
  name: "context",
  description:
    "Call before a task: the accepted facts, past rejections with reasons, and what is stale.",
  operations: [giveContext, showPackage],
  onlyReads: true,
  input: giveContext.input
    .pick({ about: true, paths: true, persona: true, budget: true })
    .extend({ worktree, instance: z.boolean().optional().describe("Sources and routes instead") }),
  async run(caller, { worktree, budget, instance, ...focus }) {
    if (instance) {
      const shown = await invokeForModel(showPackage, caller, { agent: focus.persona });
      return agentPackageText(shown.package, toolCallsOf);
    }
    const input = { ...focus, budget: Math.min(budget, MOST_TOKENS) };
    return (await invokeForModel(giveContext, await from(worktree, caller), input)).text;
  },
});

export const rememberTool = defineTool({
  name: "remember",
  description: "Propose a fact for later agents. They are told it once a person accepts it.",
  operations: [remember],
  warns: true,
  input: remember.input
    .pick({ text: true, cite: true, replaces: true, revises: true })
    .extend({ worktree }),
  async run(caller, { worktree, ...input }) {
    const { similar, ...result } = await invokeForModel(
      remember,
      await from(worktree, caller),
      input,
    );
    const brief = { ...result, similar: similar.map(({ id, text }) => ({ id, text })) };
    return describeProposed(brief, "It waits for your person. Carry on with your work.");
  },
});
