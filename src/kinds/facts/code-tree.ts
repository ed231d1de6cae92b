import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { askGit } from "../../base/git.ts";
import { sha256 } from "../../base/hash.ts";
import { limits } from "../../base/limits.ts";
import { memoize } from "../../base/memoize.ts";
import { pathWithin } from "../../base/paths.ts";
import { decodeText, isText } from "../../base/text.ts";
import { Batcher } from "../../store/log/batcher.ts";
import { withheldAmong } from "../../trust/secrets/withheld.ts";
import { linesOf } from "./passage.ts";
import { stampOf } from "./stamp.ts";

const MOST_CANDIDATES = 200;
/** Questions that share one git command: as many as fit on any system's command line. */
const ARGUMENTS = {
  weigh: (question: unknown) => JSON.stringify(question).length + 8,
  most: 24_000,
};

export interface CodeFile {
  stamp: string;
  /** Nothing, unless it is a text file inside the project. */
  lines?: string[];
}

/** One look at a worktree or a plain folder. Each file is read once, and git is asked once. */
export class CodeTree {
  readonly root: string;
  /** Tells this checkout from others, without saying where it is. */
  readonly id: string;
  readonly #files = new Map<string, CodeFile>();
  readonly #answers = new Map<string, Promise<string | undefined>>();
  readonly #searches = new Batcher((each: string[][]) => this.#searchAll(each), ARGUMENTS);
  readonly #withheld = new Batcher(async (files: string[]) => {
    const reasons = await withheldAmong(files);
    return files.map((file) => reasons.get(file));
  });
  readonly #reasons = memoize(String, (path: string) =>
    this.#withheld.submit(realpathSync.native(join(this.root, path))),
  );
  readonly #histories = new Batcher((paths: string[]) => this.#hadAll(paths), ARGUMENTS);
  #lastQuestion: Promise<unknown> = Promise.resolve();

  constructor(root: string) {
    this.root = root;
    this.id = sha256(JSON.stringify([hostname(), root])).slice(0, 12);
  }

  file(path: string): CodeFile {
    const file = this.#files.get(path) ?? {
      stamp: stampOf(join(this.root, path)),
      lines: this.#read(path),
    };
    this.#files.set(path, file);
    return file;
  }

  /** The path from the root, or nothing for one that leads out of the project or into git's own. */
  pathOf(absolute: string): string | undefined {
    const path = pathWithin(realpathSync.native(this.root), absolute);
    return path?.split("/").includes(".git") ? undefined : path;
  }

  /** Questions take turns, since a thousand facts may each have one. */
  git(...args: string[]): Promise<string | undefined> {
    const key = JSON.stringify(args);
    const known = this.#answers.get(key);
    if (known) return known;
    const ask = () => askGit(["--literal-pathspecs", ...args], { cwd: this.root });
    const answer = this.#lastQuestion.then(ask);
    this.#lastQuestion = answer;
    this.#answers.set(key, answer);
    return answer;
  }

  async checkout(): Promise<{ checkout: string; branch?: string; commit?: string }> {
    const answer = await this.git("rev-parse", "HEAD", "--abbrev-ref=loose", "HEAD", "--");
    const [commit, name] = answer?.split("\n") ?? [];
    // Before the first commit, HEAD names only a branch.
    const branch = name ?? (await this.git("symbolic-ref", "--quiet", "--short", "HEAD"));
    return { checkout: this.id, branch: branch === "HEAD" ? undefined : branch, commit };
  }

  /** It changes with every `git add`, commit and checkout. Nothing outside git. */
  async indexFile(): Promise<string | undefined> {
    const path = await this.git("rev-parse", "--git-path", "index");
    return path && resolve(this.root, path);
  }

  /** True if git tracks or tracked the file here, false if a sparse checkout leaves it out. */
  hasHad(path: string): Promise<boolean | undefined> {
    return this.#histories.submit(path);
  }

  async #hadAll(paths: string[]) {
    const ask = async (...args: string[]) =>
      new Set((await this.git(...args, "-z", "--", ...paths))?.split("\0"));
    const tracked = await ask("ls-files", "-t");
    const committed = await ask(
      "log",
      "--format=",
      "--name-only",
      "--no-renames",
      "--no-follow",
      "--root",
      "HEAD",
    );
    return paths.map((path) =>
      tracked.has(`S ${path}`)
        ? false
        : tracked.has(`H ${path}`) || committed.has(path) || undefined,
    );
  }

  /** Why the file's text must not be stored, if it must not. */
  whyWithheld(path: string): Promise<string | undefined> {
    return this.#reasons(path);
  }

  /** The files, ignored ones aside, that hold any of the texts. */
  async filesHolding(texts: string[]): Promise<string[]> {
    return texts.length > 0 ? this.#searches.submit(texts) : [];
  }

  async #searchAll(searches: string[][]): Promise<string[][]> {
    const found = await this.#search([...new Set(searches.flat())]);
    const files = found.map((path) => ({ path, text: this.file(path).lines?.join("\n") ?? "" }));
    return searches.map((texts) =>
      files
        .filter(({ text }) => texts.some((each) => text.includes(each)))
        .slice(0, MOST_CANDIDATES)
        .map(({ path }) => path),
    );
  }

  async #search(texts: string[]): Promise<string[]> {
    const grep = ["-c", "grep.fallbackToNoIndex=false", "grep"];
    const flags = ["-lzIF", "--untracked", "--no-color", "--no-recurse-submodules"];
    const found = await this.git(...grep, ...flags, ...texts.flatMap((text) => ["-e", text]));
    if (found) return found.split("\0").filter(Boolean);
    return (await this.indexFile()) ? [] : this.#searchFolder("", texts);
  }

  #searchFolder(folder: string, texts: string[]): string[] {
    const entries = unlessUnreadable(() =>
      readdirSync(join(this.root, folder), { withFileTypes: true }),
    );
    return (entries ?? []).flatMap((entry) => {
      const path = folder + entry.name;
      if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
      if (entry.isDirectory()) return this.#searchFolder(`${path}/`, texts);
      const holds = this.#read(path)?.some((line) => texts.some((text) => line.includes(text)));
      return holds ? [path] : [];
    });
  }

  #read(path: string): string[] | undefined {
    return unlessUnreadable(() => {
      const real = realpathSync.native(join(this.root, path));
      const stats = statSync(real);
      if (!this.pathOf(real) || !stats.isFile() || stats.size > limits.documentBytes) return;
      const bytes = readFileSync(real);
      return isText(bytes) ? linesOf(decodeText(bytes)) : undefined;
    });
  }
}

function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
