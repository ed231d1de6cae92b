import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./product.js";

/** The commit of the last release, whose manual is what programs were written from. */
const RELEASED = "eedbdcd";

/** Says whether a place in the surface may break, from this checkout's changelog and history. */
export function readExcuses() {
  const file = join(root, "CHANGELOG.md");
  const everyLine = ["grep", "-h", "", RELEASED, "--", "README.md", "docs/*.md"];
  return excusesIn({
    changelog: existsSync(file) ? readFileSync(file, "utf8") : "",
    manual: execFileSync("git", everyLine, { cwd: root, encoding: "utf8", maxBuffer: Infinity }),
  });
}

/**
 * A place may break if the manual lacks one of its names, or if an entry with "Upgrade:" in the
 * changelog's newest section has its first and its last name in backticks.
 */
export function excusesIn({ changelog, manual }) {
  const shown = new Set(wordsIn(manual));
  const [, newest = ""] = changelog.split(/^## /m);
  const steps = newest
    .split(/^(?:- |#|\s*$)/m)
    .filter((entry) => /\bUpgrade\W*:/.test(entry))
    .map((entry) => new Set(entry.match(/`[^`]+`/g)?.flatMap(wordsIn)));
  return (place) => {
    const names = namesOf(place);
    return (
      names.some((name) => !shown.has(name)) ||
      steps.some((named) => named.has(names[0]) && named.has(names.at(-1)))
    );
  };
}

/** "countersign doc run in --runner" has doc, run and runner; "STALE_BASE is a code" has one. */
function namesOf(place) {
  const named = place
    .replace(/^(countersign\S*|tool|prompt|resource|(GET|POST)( \/api)?)(?=[ /])/, "")
    .replace(
      / (is|has|runs|takes|gives|only|alone) .*| (in|out|exports( type)?)(?= |$)|<.*?>/g,
      " ",
    );
  return wordsIn(named);
}

function wordsIn(text) {
  return text.match(/[A-Za-z][\w-]*/g) ?? [];
}
