import picomatch from "picomatch";

/** Globs as rule files have them: from the project's root, or for any folder where there is no slash. */

/** The folder that a pattern is confined to, and the file types that it ends in. */
export function boundsOf(pattern: string): { folder: string; fileTypes: string[] } {
  const [, types] = /\.\{?([\w,]+)\}?$/.exec(pattern) ?? [];
  const { base } = picomatch.scan(pattern, { unescape: true });
  return { folder: pattern.includes("/") ? base : "", fileTypes: types?.split(",") ?? [] };
}

/** Those that start with `!` exclude. A folder counts where a pattern is confined to it. */
export function appliesTo(patterns: readonly string[], paths: readonly string[]): boolean {
  const excluded = patterns.flatMap((pattern) => /^!(.+)/.exec(pattern)?.[1] ?? []);
  const included = patterns.filter((pattern) => !pattern.startsWith("!"));
  const isIncluded = (path: string) => (pattern: string) =>
    matches(pattern, path) || `${boundsOf(pattern).folder}/`.startsWith(`${path}/`);
  return paths.some(
    (path) =>
      (included.length === 0 || included.some(isIncluded(path))) &&
      !excluded.some((pattern) => matches(pattern, path)),
  );
}

function matches(pattern: string, path: string): boolean {
  const options = { dot: true, basename: !pattern.includes("/") };
  return path.startsWith(`${pattern}/`) || picomatch.isMatch(path, pattern, options);
}
