import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { CodeTree } from "../../kinds/facts/code-tree.ts";
import { exportedItem } from "../../kinds/facts/rules/block.ts";
import type { MemoryEntry } from "../../kinds/records/schema/memory.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { agentNamed } from "../../trust/identity.ts";
import { clients } from "../clients/index.ts";

/** The rule files that the caller's client gives its agent by itself. */
export interface Loaded {
  /** At least as many as the facts that they state. */
  lineCount: number;
  states(fact: MemoryEntry): boolean;
}

const INCLUDE = /^@(\S+)$/;

export function loadedBy({ actor, workspace }: Call): Loaded {
  const [, client] = Object.entries(clients).find(([name]) => agentNamed(name) === actor) ?? [];
  const { paths = [], includes, characters } = client?.rules ?? {};
  const tree = new CodeTree(workspace.place.root);
  const texts = new Map<string, string>();
  let lineCount = 0;
  const waiting = paths.flatMap((path) => filesAt(tree.root, path));
  for (const named of waiting) {
    const { lines } = tree.file(named);
    const path = lines && tree.pathOf(realpathSync.native(join(tree.root, named)));
    if (!path || texts.has(path)) continue;
    texts.set(path, `\n${lines.join("\n").slice(0, characters)}\n`);
    lineCount += lines.filter(Boolean).length;
    const included = includes ? lines.flatMap((line) => INCLUDE.exec(line)?.[1] ?? []) : [];
    waiting.push(...included.map((each) => join(dirname(path), each)));
  }

  function states(fact: MemoryEntry): boolean {
    const isCited = fact.citations?.some(
      ({ path, quote }) =>
        fact.imported_from?.some((origin) => origin.path === path && !origin.on_request) &&
        texts.get(path)?.includes(`\n${quote}\n`),
    );
    return (
      isCited || [...texts.values()].some((text) => text.includes(`\n${exportedItem(fact)}\n`))
    );
  }
  return { lineCount, states };
}

/** `path` is a file, or a folder and the end of its files' names. */
function filesAt(root: string, path: string): string[] {
  const [folder = path, ending] = path.split("/**/*");
  if (!ending) return [path];
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
}
