import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { askGit, git } from "../../base/git.ts";
import { shortId } from "../../base/ids.ts";
import { gate } from "../../kinds/code/landing/gate.ts";
import { invoke } from "../../store/workspace/operation.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import type { Host } from "./respond.ts";
import { commandsIn, INERT_IN_GIT, isGit, mentionsPush } from "./shell.ts";

const UNCLEAR =
  "Countersign cannot tell which commits this would push. Run the push as a command of its own, " +
  "spelled out: git push <remote> <branch>.";

/** Programs that run none of their arguments, and change no repository. */
const INERT = new Set("cat echo grep head ls printf pwd rg tail true".split(" "));
const PUSH_FLAGS =
  /^(-[fnquv46]+|--(no-)?(atomic|dry-run|follow-tags|force|force-if-includes|force-with-lease(=.*)?|porcelain|progress|quiet|set-upstream|signed|tags|thin|verbose|verify|all|branches|delete|push-option=.*)|-d)$/;
const EXPANDS = /[$`*?{~]/;
const LISTED_COMMITS = 10;

interface Push {
  cwd: string;
  args: string[];
}

/** Why a command line may not run, if it pushes commits that `gate` fails, or might. */
export async function refusalOfPush(host: Host, cwd: string, line: string) {
  const pushes = await pushesIn(line, cwd);
  if (!pushes) return UNCLEAR;
  for (const push of pushes) {
    const sent = await sentBy(push);
    if (!sent) return UNCLEAR;
    for (const tip of sent.tips) {
      const refusal = await refusalOfCommits(host, push.cwd, tip, sent.remote);
      if (refusal) return refusal;
    }
  }
  return undefined;
}

/** Nothing where a push may be hidden, or follows a command that can change what it sends. */
async function pushesIn(line: string, start: string): Promise<Push[] | undefined> {
  const pushes: Push[] = [];
  const outer: string[] = [];
  let [cwd, isSettled] = [start, true];
  for (const words of commandsIn(line)) {
    const [program = "", ...rest] = words;
    const text = words.join(" ");
    if (/\$\(|`/.test(text) && mentionsPush(text)) return undefined;
    if (program === "(") outer.push(cwd);
    else if (program === ")") cwd = outer.pop() ?? cwd;
    else if (program === "cd" && rest.length === 1 && existsSync(resolve(cwd, ...rest)))
      cwd = resolve(cwd, ...rest);
    else if (isGit(program)) {
      const call = await readGit(cwd, rest);
      if (!call) return undefined;
      if (call.name === "push" && !(isSettled && call.isPlain)) return undefined;
      if (call.name === "push") pushes.push(call);
      else if (!INERT_IN_GIT.has(call.name)) isSettled = false;
    } else if (!INERT.has(program)) {
      if (mentionsPush(text) || (EXPANDS.test(program) && rest.includes("push"))) return undefined;
      const at = words.findIndex((word) => isGit(word));
      const wrapped = at < 0 ? { name: "" } : await readGit(cwd, words.slice(at + 1));
      if (!wrapped || wrapped.name === "push") return undefined;
      // A shell may be fed its commands through a pipe.
      if (/(^|\/)((ba|z|da)?sh|xargs|eval)$/.test(program) && mentionsPush(line)) return undefined;
      isSettled = false;
    }
  }
  return pushes;
}

/** Git's arguments with its own options and aliases resolved. Nothing if they may hide a push. */
async function readGit(start: string, words: string[]) {
  const args = [...words];
  const seen = new Set<string>();
  let [cwd, isPlain] = [start, true];
  for (;;) {
    const name = args.shift() ?? "";
    if (name === "-C") cwd = resolve(cwd, args.shift() ?? "");
    else if (name === "--no-pager" || name === "-P") continue;
    else if (name.startsWith("-")) {
      const value = /^(-c|--git-dir|--work-tree|--namespace)$/.test(name) ? args.shift() : name;
      if (/alias\./i.test(value ?? "")) return undefined;
      isPlain = false;
    } else if (EXPANDS.test(name) || name === "send-pack") return undefined;
    else {
      const isBuiltIn = name === "push" || name === "commit" || INERT_IN_GIT.has(name);
      const where = { cwd: existsSync(cwd) ? cwd : start };
      const alias =
        !isBuiltIn && !seen.has(name) && (await askGit(["config", `alias.${name}`], where));
      const runsOthers = /^(submodule|subtree|rebase|bisect|config)$/.test(name);
      if (runsOthers && /\bpush\b(?!\.)/.test(args.join(" "))) return undefined;
      if (!alias) return { name, args, cwd, isPlain: isPlain && existsSync(cwd) };
      if (alias.startsWith("!"))
        return /\bpush\b/.test(alias) ? undefined : { name, args, cwd, isPlain };
      seen.add(name);
      args.unshift(...commandsIn(alias).flat());
    }
  }
}

/** The commits at the tips of what a push sends. */
async function sentBy({ cwd, args }: Push) {
  const ask = (...words: string[]) => askGit(words, { cwd });
  const flags = args.filter((word) => word.startsWith("-"));
  if (flags.some((flag) => !PUSH_FLAGS.test(flag))) return undefined;
  const has = (...names: string[]) => names.some((name) => flags.includes(name));
  const [named, ...refspecs] = args.filter((word) => !word.startsWith("-"));
  if (args.some((word) => /[$`*?{]/.test(word))) return undefined;
  const branch = await ask("symbolic-ref", "--quiet", "--short", "HEAD");
  const remote =
    named ??
    (await ask("config", `branch.${branch}.pushRemote`)) ??
    (await ask("config", "remote.pushDefault")) ??
    (await ask("config", `branch.${branch}.remote`)) ??
    "origin";
  if (has("--delete", "-d")) return { remote, tips: [] };

  const folders = [has("--all", "--branches") && "refs/heads", has("--tags") && "refs/tags"];
  const sources = refspecs.map((refspec) => refspec.replace(/^\+/, "").replace(/:[^:]*$/, ""));
  for (const folder of folders.filter((each) => each !== false))
    sources.push(
      ...((await ask("for-each-ref", "--format=%(refname)", folder))?.match(/.+/g) ?? []),
    );
  // A lone colon, like these settings, sends branches that the command does not name.
  if (refspecs.some((refspec) => /^\+?:$/.test(refspec))) return undefined;
  if (refspecs.length === 0 && !folders.some(Boolean)) {
    const isWider =
      (await ask("config", "push.default")) === "matching" ||
      (await ask("config", `remote.${remote}.push`)) ||
      (await ask("config", "--type=bool", `remote.${remote}.mirror`)) === "true";
    if (isWider) return undefined;
    sources.push("HEAD");
  }
  const tips = new Set<string>();
  for (const source of sources.filter(Boolean)) {
    const tip = await ask(
      "rev-parse",
      "--quiet",
      "--verify",
      "--end-of-options",
      `${source}^{commit}`,
    );
    if (!tip) return undefined;
    tips.add(tip);
  }
  return { remote, tips };
}

async function refusalOfCommits(host: Host, cwd: string, tip: string, remote: string) {
  const lines = async (...args: string[]): Promise<string[]> =>
    String(await git(args, { cwd })).match(/.+/g) ?? [];
  const listed = await lines("rev-list", "--boundary", tip, "--not", `--remotes=${remote}`, "--");
  const unsent = listed.filter((line) => !line.startsWith("-"));
  if (unsent.length === 0) return undefined;
  // Where the remote has none of the history, the first commit has nothing to be judged against.
  const bases = listed.filter((line) => line.startsWith("-")).map((line) => line.slice(1));
  const base = bases.at(-1) ?? unsent.at(-1);

  const caller = await host.open(cwd);
  const { commits } = await invoke(gate, caller, { range: `${base}..${tip}` });
  const judged = new Map(commits.map((each) => [each.commit, each]));
  const failed = unsent.filter((commit) => !judged.get(commit)?.covered);
  if (failed.length === 0) return undefined;
  const subjects = failed
    .slice(0, LISTED_COMMITS)
    .map((commit) => `- ${shortId(commit)} ${judged.get(commit)?.subject ?? ""}`);
  return [
    `Countersign refuses this push: no accepted proposal covers ${failed.length} of its commits.`,
    ...(await forModel(caller.workspace, subjects)),
    "End your turn or call `propose`, and push once your person has accepted the work.",
  ].join("\n");
}
