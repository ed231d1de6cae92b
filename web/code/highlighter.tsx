import {
  getFiletypeFromFileName,
  preloadHighlighter,
  registerCustomCSSVariableTheme,
} from "@pierre/diffs";
import { WorkerPoolContext } from "@pierre/diffs/react";
import { getOrCreateWorkerPoolSingleton } from "@pierre/diffs/worker";
// oxlint-disable-next-line import/default -- the bundler makes this export
import HighlightWorker from "@pierre/diffs/worker/worker.js?worker";
import type { ReactNode } from "react";
import { languages, standIns } from "./languages.ts";

/** Its colours are variables in diff.css, so one pass of highlighting serves light and dark. */
export const THEME = "countersign";
registerCustomCSSVariableTheme(THEME, {});

export const loadTheme = () => preloadHighlighter({ themes: [THEME], langs: [] });

const poolOptions = { workerFactory: () => new HighlightWorker(), poolSize: 1 };
const highlighterOptions = { theme: THEME, lineDiffType: "word-alt" } as const;

/** Diffs inside it show at once as plain text, and get their colours from a worker. */
export function Highlighter({ children }: { children: ReactNode }) {
  // The worker outlives the page, so that the next review finds its grammars compiled.
  const pool = getOrCreateWorkerPoolSingleton({ poolOptions, highlighterOptions });
  return <WorkerPoolContext value={pool}>{children}</WorkerPoolContext>;
}

export function languageOf(path: string): string {
  const found = getFiletypeFromFileName(path.slice(path.lastIndexOf("/") + 1));
  return standIns[found] ?? (languages.includes(found) ? found : "text");
}
