/**
 * Characters that are drawn as nothing. They can reorder a line, or carry a message that a model
 * reads and a person does not. The workbench uses this file too, so it imports nothing.
 */

const tags = (word: string) =>
  Array.from(word, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("");

/** The only emoji that are spelled with tags. */
const FLAG = String.raw`\u{1f3f4}(?:${["gbeng", "gbsct", "gbwls"].map(tags).join("|")})\u{e007f}`;

/** What ordinary writing needs, one at a time. Each pattern ends in the unseen character. */
const ORDINARY = [
  String.raw`\p{Emoji}[\ufe0e\ufe0f]`,
  String.raw`[\p{Ideographic}\p{Script=Mongolian}\p{Script=Myanmar}](?<!\p{DI})\p{VS}`,
  String.raw`\p{Math}(?<!\p{ASCII})[\ufe00\ufe01]`,
  // Joiners, break hints, direction marks and the byte order mark.
  String.raw`[\u00ad\u061c\u180e\u200b-\u200f\u2060\ufeff](?!\p{DI})`,
].join("|");

/** Matches one hidden character, or else a flag as its first group. */
export const HIDDEN = String.raw`(${FLAG})|\p{DI}(?<!${ORDINARY})`;

/** Compiling it takes milliseconds, which a command that prints only ASCII is spared. */
let hidden: RegExp | undefined;

export function replaceHidden(text: string, replace: (character: string) => string): string {
  if (!/[\u0080-\uffff]/.test(text)) return text;
  hidden ??= new RegExp(HIDDEN, "gu");
  return text.replace(hidden, (found, flag?: string) => flag ?? replace(found));
}

/** For a person: each hidden character is spelled out. */
export function markHidden(text: string): string {
  return replaceHidden(text, unicodeEscape);
}

/** For a model. */
export function withoutHidden(text: string): string {
  return replaceHidden(text, () => "");
}

/** A character as JavaScript would escape it. */
export function unicodeEscape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, "0")}`;
}
