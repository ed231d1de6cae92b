import type { Feature } from "../../store/workspace/feature.ts";
import { exportBundle } from "./export.ts";
import { importFolder } from "./import.ts";
import { retryQuarantine } from "./receive.ts";
import { addRemote, listRemotes, removeRemote } from "./remote.ts";
import {
  findEvents,
  hello,
  lacksContent,
  putContent,
  putEvents,
  readContents,
  readEvents,
} from "./server-operations.ts";
import { previewSync, sync } from "./sync.ts";

export const exchange = {
  operations: [
    exportBundle,
    importFolder,
    retryQuarantine,
    previewSync,
    sync,
    listRemotes,
    addRemote,
    removeRemote,
    hello,
    readEvents,
    readContents,
    findEvents,
    lacksContent,
    putContent,
    putEvents,
  ],
} satisfies Feature;
