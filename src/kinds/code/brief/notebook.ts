import { withoutBom } from "../../../base/text.ts";

type Fields = Record<string, unknown>;

export const isNotebook = (path: string) => /\.ipynb$/i.test(path);

/** Both sides as the sources of their cells, and what else differs. Nothing if one is no notebook. */
export function cellsOf(before: string, after: string) {
  const [old, next] = [parse(before), parse(after)];
  if (!old || !next) return undefined;
  const parts = Object.keys(old.rest) as (keyof typeof old.rest)[];
  const leftOut = parts.filter(
    (part) => JSON.stringify(old.rest[part]) !== JSON.stringify(next.rest[part]),
  );
  return { before: old.text, after: next.text, leftOut };
}

export const sayLeftOut = (parts: string[]) =>
  parts.length > 0
    ? `Only the cells' source is shown. Also changed, and left out: ${parts.join(", ")}.`
    : "Only the cells' source is shown. No output or metadata changed.";

function parse(json: string) {
  try {
    const { cells, ...own }: { cells: Fields[] } = json
      ? JSON.parse(withoutBom(json))
      : { cells: [] };
    const rest = {
      outputs: [] as unknown[],
      "execution counts": [] as unknown[],
      metadata: [own] as unknown[],
    };
    const texts = cells.map(({ cell_type, source, outputs, execution_count, ...others }) => {
      const lines = [source].flat();
      if (![cell_type, ...lines].every((each) => typeof each === "string")) throw new TypeError();
      rest.outputs.push(...[outputs ?? []].flat());
      if (execution_count) rest["execution counts"].push(execution_count);
      if (JSON.stringify(others) !== '{"metadata":{}}') rest.metadata.push(others);
      return `# %% [${String(cell_type)}]\n${lines.join("")}\n`;
    });
    return { text: texts.join("\n"), rest };
  } catch {
    return undefined;
  }
}
