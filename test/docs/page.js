import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const root = join(import.meta.dirname, "../..");

const FENCE = /^( *)```(\w*)\n(.*?)^\1```$/gms;

export function readPages() {
  const manual = readdirSync(join(root, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name.replaceAll("\\", "/")}`);
  return ["README.md", "CONTRIBUTING.md", ...manual.sort()].map((path) =>
    parsePage(path, readFileSync(join(root, path), "utf8").replaceAll("\r\n", "\n")),
  );
}

export function parsePage(path, text) {
  let proseStart = 0;
  const blocks = [...text.matchAll(FENCE)].map(({ 0: whole, 2: language, 3: code, index }) => {
    const lead = text.slice(proseStart, index).trim();
    proseStart = index + whole.length;
    return { language, code, lead, at: `${path}:${text.slice(0, index).split("\n").length}` };
  });
  const prose = text.replace(FENCE, "");
  return {
    path,
    blocks,
    steps: blocks.flatMap((block, index) => stepsOf(block, blocks[index + 1])),
    spans: [...prose.matchAll(/`([^`]+)`/g)].map(([, span]) => span.replace(/\s+/g, " ")),
    links: [...prose.matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target),
    anchors: [...prose.matchAll(/^#+ (.+)$/gm)].map(([, heading]) => anchorOf(heading)),
  };
}

/** What a reader does at a block: save it as a file, or run it and compare what it prints. */
function stepsOf({ language, code, lead, at }, next) {
  const [, file] = /\bas\s`([^`]+)`:$/.exec(lead) ?? [];
  if (file) return [{ file, code }];
  if (language !== "sh" || /<!-- not run: \w.*-->$/.test(lead)) return [];

  const output = next?.language === "text" && !next.lead ? next.code.trim().split("\n") : [];
  const [ending, exitCode] = /^\((?:exit code (\d+)|keeps running)\)$/.exec(output.at(-1)) ?? [];
  return [
    {
      at,
      code,
      shown: ending ? output.slice(0, -1) : output,
      exitCode: Number(exitCode ?? 0),
      keepsRunning: Boolean(ending && !exitCode),
    },
  ];
}

const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\d _-]/gu, "")
    .replaceAll(" ", "-");
