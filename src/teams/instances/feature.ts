import type { Feature } from "../../store/workspace/feature.ts";
import { importCapabilities, importResults, showCapabilities } from "./capability-operations.ts";
import { answerInstance } from "./federation/answer.ts";
import { askInstances, keepAnswer, noteSubject } from "./federation/ask.ts";
import * as packs from "./federation/pack-operations.ts";
import { initInstance, showInstance } from "./instance.ts";
import { showPackage } from "./package.ts";
import { testPackages } from "./pressure.ts";

export const instances = {
  operations: [
    initInstance,
    showInstance,
    showCapabilities,
    importCapabilities,
    importResults,
    showPackage,
    testPackages,
    packs.listPacks,
    packs.addRemoteInstance,
    packs.locateInstance,
    packs.grantRoute,
    packs.importPacks,
    packs.removePack,
    askInstances,
    keepAnswer,
    noteSubject,
    answerInstance,
  ],
} satisfies Feature;
