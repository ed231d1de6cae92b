/** The commands whose work a page does. */
const COMMAND = String.raw`countersign (?:show|diff|inbox|log|answer|reply|accept|reject|fact list|source pull|secrets|run (?:show|list)|doc (?:list|show|history|merge)|state (?:list|heads|history|refresh|resolve))\b`;

const ASIDES = [
  [new RegExp(String.raw` \(\`${COMMAND}[^\`]*\`\)| \(--[a-z-]+\)`, "g"), ""],
  [new RegExp(String.raw`(?::|, or [^.]*?) \`?${COMMAND}.*?(?:\.(?= |$)|$)`, "g"), "."],
] as const;

/** Hints are written for a terminal. A page leaves out the commands that it has controls for. */
export function hintForPage(hint: string): string {
  return ASIDES.reduce((text, [aside, ending]) => text.replace(aside, ending), hint)
    .split(/(?<=\.) (?=[A-Z`])/)
    .filter((sentence) => !new RegExp(`${COMMAND}|\`doc diff`).test(sentence))
    .join(" ");
}
