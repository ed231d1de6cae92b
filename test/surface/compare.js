import { isDeepStrictEqual } from "node:util";
import {
  DEMANDS,
  LOWER_BOUNDS,
  parentOf,
  placeOf,
  readFacts,
  SAME_OUTPUT,
  UPPER_BOUNDS,
} from "./facts.js";

/**
 * Each way in which a program written for the lines `before` could fail on the lines `after`,
 * except in the places that `mayBreak`.
 */
export function breaksBetween(before, after, mayBreak = () => false) {
  // Where an output is still that of the same operation, the operation answers for it.
  const kept = new Set(before.filter((line) => SAME_OUTPUT.test(line) && after.includes(line)));
  const [was, now] = [before, after].map((lines) =>
    readFacts(lines.filter((line) => !kept.has(line))),
  );
  const changed = [...was].flatMap(([place, fact]) => {
    if (mayBreak(place)) return [];
    if (now.has(place)) return faultsOf(fact, now.get(place)).map((fault) => `${place} ${fault}`);
    // What went with its parent is not listed again.
    const holder = holderOf(fact);
    return was.has(holder) && !now.has(holder) ? [] : `${place} is gone`;
  });
  const demanded = [...now].filter(
    ([place, fact]) => !was.has(place) && isDemanded(fact, was) && !mayBreak(holderOf(fact)),
  );
  return [...changed, ...demanded.map(([place]) => `${place} is newly required`)];
}

function holderOf(fact) {
  const parent = fact.way && parentOf(fact.path);
  return parent && placeOf({ ...fact, path: parent.path });
}

function faultsOf(was, now) {
  if (!was.way) return [];
  return (was.way === "in" ? inputFaults : outputFaults)(was, now).filter(Boolean);
}

/** An input may take more, and never less. */
function inputFaults(was, now) {
  const refused = was.types.filter((type) => !covers(now.types, type));
  const isTighter = (name) => {
    const [from, to] = [was.terms[name], now.terms[name]];
    if (LOWER_BOUNDS.includes(name)) return (to ?? -Infinity) > (from ?? -Infinity);
    if (UPPER_BOUNDS.includes(name)) return (to ?? Infinity) < (from ?? Infinity);
    if (DEMANDS.includes(name)) return to !== undefined && to !== from;
    return from !== undefined && !isDeepStrictEqual(from, to);
  };
  const stated = (value) => JSON.stringify(value) ?? "none";
  return [
    was.optional && !now.optional && "is newly required",
    refused.length > 0 && `no longer takes ${refused.join(", ")}`,
    ...Object.keys({ ...was.terms, ...now.terms })
      .filter(isTighter)
      .map(
        (name) =>
          `changed its ${name} from ${stated(was.terms[name])} to ${stated(now.terms[name])}`,
      ),
  ];
}

/** An output may gain words beside those that it has, and may stop being null. */
function outputFaults(was, now) {
  const isFreeToGrow = (type) => isWord(type) && was.types.some(isWord);
  const gained = now.types.filter((type) => !covers(was.types, type) && !isFreeToGrow(type));
  const lost = was.types.filter((type) => isWord(type) && !covers(now.types, type));
  return [
    !was.optional && now.optional && "may now be absent",
    gained.length > 0 && `may now be ${gained.join(", ")}`,
    lost.length > 0 && `is never ${lost.join(", ")} any more`,
  ];
}

/** A required field is harmless inside something new, which no caller sends yet. */
function isDemanded({ owner, way, path, optional }, was) {
  const parent = way === "in" && !optional && parentOf(path);
  if (!parent || /[\]>*]$/.test(path)) return false;
  const isParameter = /\(\d+\)$/.test(path);
  return was.has(placeOf({ owner, way: isParameter ? "out" : "in", path: parent.path }));
}

function isWord(type) {
  return type.startsWith('"');
}

function covers(types, type) {
  return types.includes(type) || types.includes("any") || types.some(widerThan(type));
}

function widerThan(type) {
  if (isWord(type)) return (other) => other === "string";
  if (type === "true" || type === "false") return (other) => other === "boolean";
  return (other) => other === "number" && (type === "integer" || /^-?\d/.test(type));
}
