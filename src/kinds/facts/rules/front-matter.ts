import { parseDocument } from "yaml";

export interface FrontMatter {
  /** How many lines it takes. */
  length: number;
  /** From Cursor's `globs`, Copilot's `applyTo` or Claude Code's `paths`. */
  patterns: string[];
  alwaysApply: boolean;
  status?: string;
}

const PATTERN_KEYS = ["globs", "applyto", "paths"];
/** Cursor writes patterns without quotes, which YAML takes for aliases or maps. */
const UNQUOTED = /^((?:globs|applyTo|paths):\s*|\s*-\s+)(?!["'\s]|\[\s*["'])\[?(.+?)\]?$/i;
const COMMA_OUTSIDE_BRACES = /,(?![^{]*\})/;

export function readFrontMatter(lines: readonly string[]): FrontMatter {
  const start = lines.findIndex((line) => line !== "");
  const isFenced = lines[start] === "---" && /^(#|[\w-]+:|---$)/.test(lines[start + 1] ?? "");
  const end = isFenced ? lines.indexOf("---", start + 1) : -1;
  if (end < 0) return { length: 0, patterns: [], alwaysApply: false };

  // Each field is parsed alone, so that a description that is not valid YAML hides no other.
  const fields = lines
    .slice(start + 1, end)
    .map((line) => line.replace(UNQUOTED, (_, key, value) => key + JSON.stringify(value)))
    .join("\n")
    .split(/^(?=\w)/m)
    .filter((field) => /^(globs|applyTo|paths|alwaysApply|status):/i.test(field))
    .map((field) => parseDocument(field))
    .flatMap((field) => Object.entries(field.toJS() ?? {}));
  const values = (...keys: string[]) =>
    fields
      .filter(([key]) => keys.includes(key.toLowerCase()))
      .flatMap(([, value]) => value ?? [])
      .map(String);
  return {
    length: end + 1,
    patterns: values(...PATTERN_KEYS)
      .flatMap((list) => list.split(COMMA_OUTSIDE_BRACES))
      .map((pattern) => pattern.trim().replace(/^\.?\//, ""))
      .filter((pattern) => !["", "]", "null"].includes(pattern)),
    alwaysApply: values("alwaysapply")[0]?.toLowerCase() === "true",
    status: values("status")[0],
  };
}
