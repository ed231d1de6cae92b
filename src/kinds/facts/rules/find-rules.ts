import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fail } from "../../../base/errors.ts";
import { formatBytes, limits } from "../../../base/limits.ts";
import type { CodeTree } from "../code-tree.ts";
import { isNamedAsRules, type Rule, readRuleFile } from "./rule-file.ts";

export interface RuleFile {
  path: string;
  rules: Rule[];
  skipped?: string;
}

const UNREADABLE = `it is not UTF-8 text of at most ${formatBytes(limits.documentBytes)}`;

/** A file that is named must be readable. One in a folder is skipped, with the reason. */
export async function findRules(tree: CodeTree, cwd: string, given: string[]): Promise<RuleFile[]> {
  const isNamed = new Map<string, boolean>();
  for (const name of given) {
    const absolute = resolve(cwd, name);
    if (!existsSync(absolute)) {
      fail("NOT_FOUND", `There is no ${name}.`, "Nothing was stored. Name a file or a folder.");
    }
    const path =
      tree.pathOf(realpathSync.native(absolute)) ??
      fail(
        "INVALID_INPUT",
        `${name} is not among the project's files, so its lines cannot be cited.`,
        `Nothing was stored. Copy it to ${tree.root} first.`,
      );
    if (!statSync(absolute).isDirectory()) isNamed.set(path, true);
    else
      for (const each of await markdownIn(tree, path))
        isNamed.set(each, isNamed.get(each) ?? false);
  }
  const files = [...isNamed].map(async ([path, named]) => {
    const { lines } = tree.file(path);
    const why = lines ? await tree.whyWithheld(path) : UNREADABLE;
    if (lines && !why)
      return { path, ...readRuleFile(path, lines, !named && !isNamedAsRules(path)) };
    if (!named) return { path, rules: [], skipped: why };
    const hint = "Nothing was stored. Put the rules in a text file that git keeps as it is.";
    return fail("INVALID_INPUT", `${path} cannot be imported: ${why}.`, hint);
  });
  return Promise.all(files);
}

async function markdownIn(tree: CodeTree, folder: string): Promise<string[]> {
  const listed = await tree.git("ls-files", "-zco", "--exclude-standard", "--", folder);
  const absolute = listed
    ? listed.split("\0").map((path) => join(tree.root, path))
    : readdirSync(join(tree.root, folder), { recursive: true, encoding: "utf8" })
        .filter((path) => !path.includes("node_modules"))
        .map((path) => join(tree.root, folder, path));
  return absolute
    .filter((file) => (/\.(md|markdown)$/i.test(file) || isNamedAsRules(file)) && existsSync(file))
    .flatMap((file) => tree.pathOf(realpathSync.native(file)) ?? [])
    .sort();
}
