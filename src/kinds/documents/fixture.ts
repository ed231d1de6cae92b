import type { Part } from "../../runners/task.ts";
import { excerpt } from "../../store/views/full-text.ts";

/** The fixture runner's edit: no model, only a closing section that lists what it was given. */
export function fixtureEdit(body: string, instruction: string, given: readonly Part[]) {
  const lines = given.flatMap((part) => {
    if (part.role === "context") return `- Context: ${part.title}`;
    return part.role === "feedback" && "text" in part ? `- Feedback: ${excerpt(part.text)}` : [];
  });
  const note = ["## Fixture note", "", `- Instruction: ${excerpt(instruction)}`, ...lines, ""];
  const gap = body === "" ? "" : body.endsWith("\n") ? "\n" : "\n\n";
  return { summary: `Fixture edit: ${excerpt(instruction)}`, body: body + gap + note.join("\n") };
}
