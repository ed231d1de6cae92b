import { Command } from "commander";
import { messageOf } from "../../base/errors.ts";

/**
 * A command that has subcommands and also runs alone would take a mistyped one for an argument,
 * as `secrets overide` for the secrets of a subject.
 */
export function refuseMistyped(parent: Command, word = ""): void {
  const names = parent.commands.map((command) => command.name());
  if (names.length === 0 || !/^[a-z]/i.test(word) || [...names, "help"].includes(word)) return;
  const complaint = complaintAbout(word, names);
  if (complaint.includes("Did you mean")) parent.error(complaint);
}

/** Commander suggests a name only while it parses. */
function complaintAbout(word: string, names: readonly string[]): string {
  const probe = new Command().exitOverride().configureOutput({ outputError() {} });
  for (const name of names) probe.command(name);
  try {
    probe.parse([word], { from: "user" });
    return "";
  } catch (error) {
    return messageOf(error);
  }
}
