import { fail } from "../../base/errors.ts";
import { askGit, git, gitRecords } from "../../base/git.ts";

export interface Commit {
  hash: string;
  parents: string[];
  email: string;
  at: Date;
  message: string;
}

export interface Tag extends Omit<Commit, "hash" | "parents"> {
  name: string;
  /** The tag's own object, or for a lightweight tag its target. */
  object: string;
  target: string;
}

/** Replacements and grafts are one clone's own, and would make its events differ from the others'. */
const env = { GIT_NO_REPLACE_OBJECTS: "1" };

export async function tipsOf(cwd: string, branches?: string): Promise<string[]> {
  const patterns = branches
    ?.split(",")
    .flatMap((name) => [`refs/heads/${name.trim()}`, `refs/remotes/${name.trim()}`]);
  const args = ["for-each-ref", "--format=%(objectname)", ...(patterns ?? ["refs/heads"])];
  const tips = String(await git(args, { cwd, env })).split("\n");
  if (branches && !tips[0]) {
    fail(
      "NOT_FOUND",
      `No branch matches ${branches}.`,
      "Add the source again with other branches.",
    );
  }
  const head = !branches && (await askGit(["rev-parse", "--verify", "HEAD"], { cwd, env }));
  return [...new Set([...tips, head || ""])].filter(Boolean).sort();
}

export async function tagsOf(cwd: string): Promise<Tag[]> {
  const fields = [
    "refname:lstrip=2",
    "objectname",
    "*objectname",
    "taggeremail",
    "creatordate:unix",
    "contents:subject",
  ];
  const format = `--format=${fields.map((field) => `%(${field})`).join("%00")}`;
  const args = ["for-each-ref", "--sort=creatordate", format, "refs/tags"];
  return String(await git(args, { cwd, env }))
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const [name = "", object = "", target, email = "", seconds, message = ""] = line.split("\0");
      const at = timeOf(seconds);
      return { name, object, target: target || object, email: email.slice(1, -1), at, message };
    });
}

/** Parents come first. A tip that was rewritten and pruned is passed over, so history is read again. */
export async function* commitsBetween(
  cwd: string,
  before: readonly string[],
  tips: readonly string[],
): AsyncGenerator<Commit> {
  const read = new Set(before);
  if (tips.every((tip) => read.has(tip))) return;
  const walk = ["rev-list", "--ignore-missing", "--reverse", "--date-order", "--encoding=UTF-8"];
  const args = [...walk, "--format=%P%n%ae%n%ct%n%B%x00", "--stdin"];
  const input = `${[...tips, ...before.map((tip) => `^${tip}`)].join("\n")}\n`;
  for await (const record of gitRecords(args, { cwd, env, input })) yield commitOf(record);
}

function commitOf(record: string): Commit {
  const [header = "", parents = "", email = "", seconds, ...lines] = record.trimStart().split("\n");
  return {
    hash: header.replace("commit ", ""),
    parents: parents.split(" ").filter(Boolean),
    email,
    at: timeOf(seconds),
    message: lines.join("\n").trim(),
  };
}

/** Git takes dates that RFC 3339 cannot write, and a tag of a file has none. */
function timeOf(seconds = ""): Date {
  const time = new Date(Number(seconds) * 1000);
  return time.getUTCFullYear() <= 9999 ? time : new Date(0);
}
