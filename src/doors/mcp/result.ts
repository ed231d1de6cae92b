import { shortId } from "../../base/ids.ts";

/** About 8,000 tokens: below the size at which any client warns or cuts. */
const RESULT_CHARACTERS = 24_000;

const ID_FIELD =
  /^(id|\w+Ids?|replyTo|restsOn|heads|placedIn|supersedes|replaces|evidence|subject)$/;
const OF_NO_USE = /^(objectId|change|landable|occurredAt|provenance|\w+Ref)$/;

/** JSON with short ids, and without what is empty, false or of no use to an agent. */
export function compact(value: object): string {
  return JSON.stringify(value, (field, item: unknown) => {
    const isList = Array.isArray(item);
    if (OF_NO_USE.test(field) || item === null || item === false) return undefined;
    if (isList && item.length === 0) return undefined;
    // That the person edited what they accepted matters; the refs of their edit do not.
    if (field === "amended") return item && true;
    if (!ID_FIELD.test(field)) return item;
    const shortened = (id: unknown) => (typeof id === "string" ? shortId(id) : id);
    return isList ? item.map(shortened) : shortened(item);
  });
}

/** Compact JSON whose longest texts are cut until the whole fits. */
export function bounded(value: object): string {
  const whole = compact(value);
  let text = whole;
  for (let most = RESULT_CHARACTERS; text.length > RESULT_CHARACTERS && most > 100; most >>= 1) {
    text = JSON.stringify(JSON.parse(whole), (_, item: unknown) =>
      typeof item === "string" && item.length > most
        ? `${item.slice(0, most).toWellFormed()}… [cut: show the proposal for all of it]`
        : item,
    );
  }
  return text;
}

/** One page of a long text, which says how to get the next. */
export function pageOf(text: string, offset = 0): string {
  let end = offset + RESULT_CHARACTERS;
  if (end >= text.length) return text.slice(offset);
  if (/[\ud800-\udbff]/.test(text.charAt(end - 1))) end--;
  return `${text.slice(offset, end)}\n[${text.length - end} more characters: repeat with offset ${end}]`;
}
