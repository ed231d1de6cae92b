import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fail } from "../../base/errors.ts";
import { type ClientName, clientNames, clients } from "../clients/index.ts";

const NAME_ONE = `Name yours: countersign setup ${clientNames.join("|")}`;

/** Takes a client as people write it: "Claude Code", "claude", "VS Code". */
export function clientNamed(given: string): ClientName {
  const letters = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "");
  const spellings = (name: ClientName) =>
    [name, clients[name].title, ...clients[name].folders].map(letters);
  return (
    clientNames.find((name) => spellings(name).includes(letters(given))) ??
    fail("INVALID_INPUT", `"${given}" is not a client that can be set up.`, NAME_ONE)
  );
}

/** The clients that have left their folder in the project or in the user's home. */
export function findClients(root: string): ClientName[] {
  const found = clientNames.filter((name) => hasFolderIn(root, name) || isInstalledForUser(name));
  if (found.length > 0) return found;
  return fail("NOT_FOUND", "No coding agent was found in this project or your home.", NAME_ONE);
}

export function isInstalledForUser(name: ClientName): boolean {
  return hasFolderIn(homedir(), name);
}

function hasFolderIn(place: string, name: ClientName): boolean {
  return clients[name].folders.some((folder) => existsSync(join(place, folder)));
}
