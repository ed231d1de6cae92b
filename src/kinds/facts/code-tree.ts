import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { askGit } from "../../base/git.ts";
import { limits } from "../../base/limits.ts";
import { pathWithin } from "../../base/paths.ts";
import { linesOf } from "./passage.ts";
import { stampOf } from "./stamp.ts";

const MOST_CANDIDATES = 200;

export interface CodeFile {
  stamp: string;
  /** Nothing, unless it is a text file inside the project. */
  lines?: string[];
}

/** One look at a worktree or a plain folder. Each file is read once, and git is asked once. */
export class CodeTree {
  readonly root: string;
  readonly #files = new Map<string, CodeFile>();
  readonly #answers = new Map<string, Promise<string | undefined>>();

  constructor(root: string) {
    this.root = root;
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

  git(...args: string[]): Promise<string | undefined> {
    const key = JSON.stringify(args);
    const answer =
      this.#answers.get(key) ?? askGit(["--literal-pathspecs", ...args], { cwd: this.root });
    this.#answers.set(key, answer);
    return answer;
  }

  async checkout(): Promise<{ branch?: string; commit?: string }> {
    return {
      branch: await this.git("symbolic-ref", "--quiet", "--short", "HEAD"),
      commit: await this.git("rev-parse", "--quiet", "--verify", "HEAD"),
    };
  }

  /** It changes with every `git add`, commit and checkout. Nothing outside git. */
  async indexFile(): Promise<string | undefined> {
    const path = await this.git("rev-parse", "--git-path", "index");
    return path && resolve(this.root, path);
  }

  /** The files, ignored ones aside, that hold any of the texts. */
  async filesHolding(texts: string[]): Promise<string[]> {
    if (texts.length === 0) return [];
    if (!(await this.indexFile())) return this.#searchFolder("", texts).slice(0, MOST_CANDIDATES);
    const flags = ["-lzIF", "--untracked", "--no-color", "--no-recurse-submodules"];
    const found = await this.git("grep", ...flags, ...texts.flatMap((text) => ["-e", text]));
    return (found ?? "").split("\0").filter(Boolean).slice(0, MOST_CANDIDATES);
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
      if (bytes.includes(0) || !isUtf8(bytes)) return;
      return linesOf(new TextDecoder().decode(bytes));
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
