import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { git } from "../../base/git.ts";
import { releaseClosedDatabases } from "../../base/sqlite/release.ts";
import { homePath } from "../../store/workspace/home.ts";
import { storeIdOf } from "../../store/workspace/place.ts";
import { openStore } from "../operations/open.ts";
import { stageCode } from "./code.ts";
import { stageDocuments } from "./documents.ts";
import { stageMemory } from "./memory.ts";
import { stageSources } from "./sources.ts";
import { stageOn } from "./stage.ts";
import { stageState } from "./state.ts";

/** The user's own name, hooks, line endings and signing key have no part in a throwaway repository. */
const GIT_SETTINGS = {
  "user.name": "Demo",
  "user.email": "demo@example.com",
  "commit.gpgSign": "false",
  "core.hooksPath": "none",
  "core.autocrlf": "false",
};

/** Makes a small repository under `folder`, and fills a store of its own. */
export async function buildDemo(folder: string, person: string) {
  const { root, store } = placeIn(folder);
  await mkdir(root);
  await git(["init", "--initial-branch=main"], { cwd: root });
  for (const setting of Object.entries(GIT_SETTINGS))
    await git(["config", ...setting], { cwd: root });
  const workspace = await openStore(root, store);
  try {
    for (const scene of [stageCode, stageDocuments, stageState, stageMemory, stageSources]) {
      await scene(stageOn(workspace, person));
    }
  } finally {
    await workspace.close();
  }
  return { root, store };
}

/** Its sources' settings are in the user's own folder, and go with it. */
export async function forgetDemo(folder: string): Promise<void> {
  await releaseClosedDatabases();
  for (const path of [homePath("sources", storeIdOf(placeIn(folder))), folder]) {
    await rm(path, { recursive: true, force: true });
  }
}

function placeIn(folder: string) {
  return { root: join(folder, "payments"), store: join(folder, "store") };
}
