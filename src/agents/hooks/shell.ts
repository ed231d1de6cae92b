/** Just enough of the shell's grammar to find a `git push`, or to see that it cannot be ruled out. */

/** Git commands that send nothing and change no commit or ref. An alias cannot take their names. */
export const INERT_IN_GIT = new Set(
  "add blame diff grep log ls-files rev-parse show status".split(" "),
);

const USUAL_IN_GIT = new Set([
  ...INERT_IN_GIT,
  ..."branch checkout commit fetch merge mv pull reset restore rm stash switch tag".split(" "),
]);

const TOKEN =
  /(?<comment>(?<=^|\s)#.*)|(?<redirection>\d*(?:>>?|<)&?[ \t]*[^\s;&|()<>$`]+)|(?<separator>[;&|()\n])|(?<word>(?:'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]|[^\s;&|()<>])+|[<>])/g;

/** Each simple command's words, unquoted. A parenthesis is a command of its own. */
export function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const { groups = {} } of line.replaceAll("\\\n", "").matchAll(TOKEN)) {
    const { separator, word } = groups;
    if (word) commands.at(-1)?.push(unquote(word));
    if (separator === "(" || separator === ")") commands.push([separator]);
    if (separator) commands.push([]);
  }
  return commands.filter((words) => words.length > 0);
}

function unquote(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:\\[^]|[^"\\])*)"|\\([^])/g,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? "",
  );
}

export const isGit = (word = "") => /(^|[\\/])git(\.exe)?$/i.test(word);

export const mentionsPush = (text: string) =>
  /\bgit\b[^]*\b(push|send-pack)\b/i.test(text.replace(/['"\\]/g, ""));

/** A quick first look. Any other git command may be an alias for a push. */
export function mayPush(line: string): boolean {
  if (/\bpush\b/.test(line) && /\bgit\b|[$`]/.test(line)) return true;
  return (
    mentionsPush(line) ||
    commandsIn(line).some((words) =>
      words.some((word, index) => {
        const name = words[index + (words[index + 1] === "-C" ? 3 : 1)];
        return isGit(word) && !USUAL_IN_GIT.has(name ?? "");
      }),
    )
  );
}
