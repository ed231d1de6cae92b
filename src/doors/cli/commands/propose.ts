import type * as z from "zod";
import { shortId } from "../../../base/ids.ts";
import { next, paint } from "../../../base/terminal.ts";
import { renderProposed, renderStack } from "../../../kinds/code/commands.ts";
import { propose } from "../../../kinds/code/propose.ts";
import { proposeStack, stackInput } from "../../../kinds/code/propose-stack.ts";
import { proposePlanFile } from "../../../kinds/documents/plan.ts";
import { renderRelated } from "../../../review/commands/print.ts";
import { command, optional, type Session, wrongUsage } from "../../../store/workspace/command.ts";

const { title: _, ...shape } = propose.input.shape;

/** Those of every command that proposes. */
export const proposeFields = {
  message: optional.string("The title; further lines become the description"),
  ...shape,
  plan: optional.string("A Markdown file from anywhere, instead of a git change"),
};

export default [
  command("propose [paths...]", propose, {
    example: ['-m "Cap the retries" -- src', "--plan ~/plans/retries.md"],
    omit: ["title"],
    add: {
      ...proposeFields,
      stack: optional.boolean("One proposal for each commit of the branch"),
    },
    also: [proposeStack, proposePlanFile],
    flags: { plan: "--plan <file>" },
    stdin: ["description"],
    async run(session, { stack, ...given }) {
      if (stack)
        return session.print(await session.run(proposeStack, stackInput(given)), renderStack);
      const result = await proposeFrom(session, given);
      if ("files" in result) return result;
      return session.print(
        result,
        ({ proposalId, title, revisionNumber, status, unchanged, ...rest }) => [
          `${unchanged ? "Already proposed as" : "Proposed"} ${paint.accent(shortId(proposalId))}, revision ${revisionNumber}: ${paint.strong(title)}`,
          ...renderRelated(rest),
          next(`${status === "open" ? "wait" : "show"} ${shortId(proposalId)}`),
        ],
      );
    },
    print: renderProposed,
  }),
];

export function proposeFrom(
  session: Session,
  { message, plan, ...input }: z.input<z.ZodObject<typeof proposeFields>>,
) {
  const [title, ...body] = message?.trim().split(/\r?\n/) ?? [];
  const parts = [body.join("\n").trim(), input.description];
  const description = parts.filter(Boolean).join("\n\n") || undefined;
  if (plan === undefined) return session.run(propose, { ...input, title, description });
  const { paths, base, range, staged, ...framing } = input;
  if (paths?.length || base || range || staged)
    wrongUsage("--plan takes one file, and no paths, --base, --range or --staged.");
  return session.run(proposePlanFile, { ...framing, path: plan, title, description });
}
