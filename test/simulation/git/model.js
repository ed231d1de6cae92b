import assert from "node:assert/strict";

/**
 * What may pass `gate`, worked out from the patches that people were given. It imports nothing of
 * the product. Each line in a run is unique, so a change is a list such as `["-a.txt: line 3"]`.
 */
export function emptyModel() {
  const shown = new Map();
  const shipped = [];
  let acceptances = [];

  return {
    show(person, proposal, lines) {
      const key = `${person} ${proposal}`;
      shown.set(key, [...(shown.get(key) ?? []), ...lines]);
    },

    /**
     * `steps` are the lines of each commit, and of what is not committed yet. An acceptance allows
     * each step once if this person was shown it, or the step that it takes back.
     */
    accept(person, { proposal, change, results, steps, wasCommitted }) {
      const seen = shown.get(`${person} ${proposal}`) ?? [];
      const hidden = change.filter((line) => !seen.includes(line));
      assert(hidden.length === 0, `Accepted, and shown in no round: ${hidden.join(", ")}`);
      const allowed = steps.filter(
        (line, index) =>
          seen.includes(line) ||
          (seen.includes(reversed(line)) && steps.slice(0, index).includes(reversed(line))),
      );
      acceptances.push({ proposal, change, results, allowed, wasCommitted, since: shipped.length });
    },

    /** A rejection ends the unlanded acceptances of its proposal, its lines or its resulting files. */
    reject({ proposal, change, results }, onBranch) {
      acceptances = acceptances.filter((each) => {
        const isCopy =
          isSameChange(each.change, change) || results.every((file) => each.results.includes(file));
        if (each.proposal !== proposal && !isCopy) return true;
        const made = [...shipped.slice(each.since), ...(each.wasCommitted ? [] : onBranch)];
        return each.change.every((line) => made.includes(line));
      });
    },

    /** `commits` are those of one branch, oldest first, each with its lines and its verdict. */
    requireAllowed(commits) {
      const used = [...shipped];
      for (const line of passing(commits)) {
        const allowed = count(
          line,
          acceptances.flatMap((each) => each.allowed),
        );
        assert(allowed > 0, `"${line}" passes, and no standing acceptance has shown it.`);
        used.push(line);
        const uses = count(line, used);
        assert(uses <= allowed, `"${line}" passes ${uses} times, on ${allowed} acceptance.`);
      }
    },

    ship: (commits) => shipped.push(...passing(commits)),
  };
}

/** The lines of covered commits, less those that only take back what an uncovered one did. */
function passing(commits) {
  const stopped = commits.flatMap(({ covered, lines }) => (covered ? [] : lines));
  return commits
    .flatMap(({ covered, lines }) => (covered ? lines : []))
    .filter((line) => !stopped.includes(reversed(line)));
}

const count = (line, lines) => lines.filter((each) => each === line).length;

const reversed = (line) => `${line[0] === "+" ? "-" : "+"}${line.slice(1)}`;

export const fileOf = (line) => line.slice(1, line.indexOf(":"));

export const isSameChange = (one, other) => one.toSorted().join() === other.toSorted().join();

/** Every line starts with its file's name, so a patch needs no parsing. Drafts come before it. */
export function linesIn(patch) {
  const found = patch.matchAll(/^(?:# ([+-])\S+ |([+-]))(\w+\.txt: .*)/gm);
  return [...found].map(([, draft, sign, line]) => `${draft ?? sign}${line}`);
}
