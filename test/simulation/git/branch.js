import { fileOf, isSameChange, linesIn } from "./model.js";

/** What is done with git and an editor, on the branch of `run.task` or on main beside it. */

const newLine = (run, path) => `${path}: line ${run.lines++}`;

export const newFile = (run, path, length = 8) => Array.from({ length }, () => newLine(run, path));

export function edit(run) {
  const { dice, home } = run;
  for (let left = 1 + dice.below(3); left > 0; left--) {
    const paths = home.paths();
    if (paths.length < 3 || dice.oneIn(12)) {
      const path = `new${run.lines}.txt`;
      home.write(path, newFile(run, path));
      continue;
    }
    const path = dice.pick(paths);
    const lines = home.read(path);
    const [removed, added] = dice.pick([
      [1, 1],
      [1, 1],
      [1, 1],
      [0, 1],
      [1, 0],
    ]);
    lines.splice(dice.below(lines.length), removed, ...newFile(run, path, added));
    home.write(path, dice.oneIn(15) ? [] : lines);
  }
}

/** Makes the change between two commits again, if it still applies. */
export function replay({ home }, from, to) {
  return home.succeeds(["apply", "-C1"], `${home.git("diff", from, to)}\n`);
}

/** The lines by which the working tree differs from a commit. */
export function changeFrom({ home }, commit) {
  const before = home.git("grep", "-h", "", commit).split("\n");
  const after = home.paths().flatMap(home.read);
  return [
    ...before.filter((line) => !after.includes(line)).map((line) => `-${line}`),
    ...after.filter((line) => !before.includes(line)).map((line) => `+${line}`),
  ];
}

/** The branch's own commits, oldest first, each with the lines that it changes. */
export function commitsOf({ home }, since = "main") {
  const log = home.git(
    "log",
    "--reverse",
    "--patch",
    "--no-renames",
    "--format=%x00%H",
    `${since}..`,
  );
  const entries = log.split("\0").slice(1);
  return entries.map((entry) => ({ commit: entry.split("\n")[0], lines: linesIn(entry) }));
}

/** Main moves on, and the branch takes it in. Says whether its change came through as it was. */
export function catchUp(run) {
  const { dice, home, task } = run;
  home.commit();
  const before = changeFrom(run, "main");
  home.git("switch", "main");
  if (dice.oneIn(2)) collide(run, before);
  else edit(run);
  home.commit();

  home.git("switch", task.branch);
  const isClean = (dice.oneIn(3) && mergeMain(run)) || rebase(run);
  return isClean && isSameChange(before, changeFrom(run, "main"));
}

/** Only where nothing conflicts. */
function mergeMain({ home, tell }) {
  const isClean = home.succeeds(["merge", "main"]);
  if (isClean) tell("merge");
  else home.git("merge", "--abort");
  return isClean;
}

/** Settles each conflict by taking one side's whole file. Says whether there was none. */
function rebase({ dice, home, tell }) {
  const side = dice.oneIn(4) ? "HEAD" : "REBASE_HEAD";
  let conflicts = 0;
  for (let next = ["main"]; !home.succeeds(["rebase", ...next]); conflicts++) {
    for (const path of home.git("diff", "--name-only", "--diff-filter=U").split("\n")) {
      if (!home.succeeds(["checkout", side, "--", path])) home.git("rm", "--force", path);
    }
    next = ["--continue"];
  }
  tell(conflicts > 0 ? "conflict" : "rebase");
  return conflicts === 0;
}

/** Rewrites a line that the branch changes and adds one above it; may delete another of its files. */
function collide(run, change) {
  const { dice, home } = run;
  const target = dice.pick(change.filter((line) => line.startsWith("-")));
  if (!target) return edit(run);
  const path = fileOf(target);
  const lines = home.read(path);
  lines.splice(lines.indexOf(target.slice(1)), 1, ...newFile(run, path, 2));
  home.write(path, lines);
  const other = change.map(fileOf).find((each) => each !== path && home.paths().includes(each));
  if (other && dice.oneIn(2)) home.write(other, []);
}

/** One commit adds a line, to a file of the change or to a new one, and the next removes it. */
export function draft(run) {
  const { dice, home } = run;
  const changed = changeFrom(run, "main").map(fileOf);
  const path = dice.pick(home.paths().filter((each) => changed.includes(each) && !dice.oneIn(4)));
  const lines = path ? home.read(path) : [];
  const target = path ?? "dump.txt";
  for (const version of [[newLine(run, target), ...lines], lines]) {
    home.write(target, version);
    home.commit();
  }
  run.tell("draft");
}

export function squash(run) {
  run.home.git("reset", "--soft", "main");
  run.home.commit();
  run.tell("squash");
}

/** Brings the branch into main in one of the ways that a forge offers. */
export function merge({ dice, home, task }) {
  const way = dice.pick(["--ff-only", "--no-ff", "--squash"]);
  home.git("switch", "main");
  home.git("merge", way, task.branch);
  if (way === "--squash") home.commit();
}
