import { isDeepStrictEqual } from "node:util";
import type { JSONPath } from "jsonc-parser";
import type { HookEntry } from "../clients/client.ts";
import { removeValue, setValue, valueAt } from "./jsonc.ts";
import type { Part } from "./part.ts";

export function jsonServer(path: string, key: string, entry: object): Part {
  const at = [key, "countersign"];
  return {
    path,
    purpose: "server",
    add: (text) => merge(orEmptyObject(text), at, entry),
    remove: (text) => without(text, valueAt(orEmptyObject(text), at) === undefined ? [] : [at]),
  };
}

export function jsonManifest(path: string, fields: object): Part {
  const add = (text: string) => merge(orEmptyObject(text), [], fields);
  return { path, purpose: "manifest", add, remove: () => undefined };
}

export function jsonMember(path: string, list: JSONPath, member: unknown): Part {
  const find = (text: string) =>
    membersOf(text, list).filter((at) => isDeepStrictEqual(valueAt(text, at), member));
  return {
    path,
    purpose: "approval",
    add(given) {
      const text = orEmptyObject(given);
      return find(text).length > 0 ? text : append(text, list, member);
    },
    remove: (text) => without(text, find(orEmptyObject(text))),
  };
}

/** Ours are changed where they stand, since Codex trusts each hook by its position. */
export function jsonHooks(path: string, client: string, events: Record<string, HookEntry[]>): Part {
  return {
    path,
    purpose: "hook",
    add(given) {
      let text = orEmptyObject(given);
      for (const [event, entries] of Object.entries(events)) {
        const found = findHandlers(text, client, event);
        for (const [index, entry] of entries.entries()) {
          const at = found[index];
          text = at ? update(text, at, entry) : append(text, ["hooks", event], entry);
        }
      }
      return text;
    },
    remove(text) {
      const find = (event: string) => findHandlers(orEmptyObject(text), client, event);
      return without(text, Object.keys(events).flatMap(find));
    },
  };
}

/** The program's path changes from one installation to the next; the command's end does not. */
export function findHandlers(text: string, client: string, event: string): JSONPath[] {
  const ours = new RegExp(` hook ${client}( --\\w+)*(; exit \\S+)?$`);
  return membersOf(text, ["hooks", event])
    .flatMap((at) => [at, ...membersOf(text, [...at, "hooks"])])
    .filter((at) => ours.test(String(valueAt(text, [...at, "command"]))));
}

function update(text: string, at: JSONPath, entry: HookEntry): string {
  if ("command" in entry) return merge(text, at, entry);
  const { hooks, ...group } = entry;
  const { statusMessage } = hooks[0];
  const rest = statusMessage ? text : removeValue(text, [...at, "statusMessage"]);
  return merge(merge(rest, at, hooks[0]), at.slice(0, -2), group);
}

/** The field comes with the part, and a file that holds nothing else goes with it. */
export function withField(part: Part, field: string, value: unknown): Part {
  return {
    ...part,
    add(given) {
      const text = orEmptyObject(given);
      return part.add(valueAt(text, [field]) ? text : setValue(text, [field], value));
    },
    remove(text) {
      const rest = part.remove(text);
      return rest && rest !== text && without(rest, [[field]]) === undefined ? undefined : rest;
    },
  };
}

/** Whatever else the user has put in the object, such as a variable of their own, stays. */
function merge(text: string, at: JSONPath, value: unknown): string {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  if (!isObject || valueAt(text, at) === undefined) return setValue(text, at, value);
  return Object.entries(value).reduce(
    (edited, [field, member]) => merge(edited, [...at, field], member),
    text,
  );
}

function append(text: string, list: JSONPath, member: unknown): string {
  return setValue(text, [...list, membersOf(text, list).length], member);
}

function membersOf(text: string, path: JSONPath): JSONPath[] {
  const list = valueAt(text, path);
  return Array.isArray(list) ? list.map((_, index) => [...path, index]) : [];
}

/** A group goes with its last handler, and a file that held nothing else goes too. */
function without(text: string, paths: JSONPath[]): string | undefined {
  if (paths.length === 0) return text;
  const rest = paths.reduceRight((edited, at) => {
    const isLastOfGroup = at.at(-2) === "hooks" && membersOf(edited, at.slice(0, -1)).length === 1;
    return removeValue(edited, isLastOfGroup ? at.slice(0, -2) : at);
  }, text);
  return /^\s*\{\s*\}\s*$/.test(rest) ? undefined : rest;
}

function orEmptyObject(text: string): string {
  return text.trim() ? text : "{}\n";
}
