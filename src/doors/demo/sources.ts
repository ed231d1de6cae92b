import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Stage } from "./stage.ts";

/** One source that is fresh, one that has gone stale, and one that fails. None needs a network. */
export async function stageSources({ workspace, person }: Stage): Promise<void> {
  const beside = (name: string) => join(workspace.place.root, "..", name);
  await person("source.add", { module: "git" });
  for (const [name, staleAfterSeconds] of [
    ["notes", 1],
    ["drive", undefined],
  ] as const) {
    await mkdir(beside(name));
    await person("source.add", { module: "files", name, place: beside(name), staleAfterSeconds });
  }
  await writeFile(
    join(beside("notes"), "standup.md"),
    "# Standup\n\nThe load test runs again on Friday.\n",
  );
  await person("source.pull", {});
  await rm(beside("drive"), { recursive: true });
  await person("source.pull", { name: "drive" });
}
