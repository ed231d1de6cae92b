import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { replaceFile } from "../../../base/paths.ts";
import { decodeExactly, isText } from "../../../base/text.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { forModel } from "../../../trust/secrets/for-model.ts";
import { readAll } from "../../records/read.ts";
import { privateTo } from "../../records/schema/memory.ts";
import { CodeTree } from "../code-tree.ts";
import { isAlwaysTold, isInUse } from "../retire.ts";
import { staleFacts } from "../stale.ts";
import { END, exportedItem, findBlock, START } from "./block.ts";
import { headingOf } from "./origins.ts";

const PREFACE = "## Accepted rules\n\n`countersign fact export` rewrites this block.";

export const exportFacts = defineOperation({
  name: "fact.export",
  summary: "Keep the accepted rules in a marked block of AGENTS.md, for agents with no Countersign",
  access: "write",
  local: true,
  input: z.object({
    path: z.string().min(1).optional().describe("By default the project's AGENTS.md"),
  }),
  output: z.object({
    path: z.string(),
    exported: z.int(),
    unsettled: z.int().describe("Facts that are left out because they are stale or disputed"),
    changed: z.boolean(),
  }),
  async run({ workspace, cwd }, { path: given }) {
    const { root } = workspace.place;
    const named = given ? resolve(cwd, given) : join(root, "AGENTS.md");
    const file = existsSync(named) ? realpathSync.native(named) : named;
    const path = new CodeTree(root).pathOf(file) || file;
    const before = readTarget(file, path);
    const { facts, unsettled } = await factsFor(workspace, path);
    const items = await forModel(workspace, facts.map(exportedItem));
    const after = withBlock(path, before, items);
    if (after !== before) await replaceFile(file, Buffer.from(after));
    return { path, exported: items.length, unsettled, changed: after !== before };
  },
});

function readTarget(file: string, name: string): string {
  if (!existsSync(file) && existsSync(dirname(file))) return "";
  const bytes = existsSync(file) && statSync(file).isFile() ? readFileSync(file) : undefined;
  const text = bytes && isText(bytes) ? decodeExactly(bytes) : undefined;
  const hint = "Nothing was changed. Name a Markdown file, in a folder that exists.";
  return text ?? fail("INVALID_INPUT", `${name} is not a UTF-8 text file.`, hint);
}

/** Less those that the file states by itself. The order is the same in every clone. */
async function factsFor(workspace: Workspace, path: string) {
  const stale = await staleFacts(workspace);
  const shared = (await readAll(workspace, "memory")).filter(
    ({ value }) =>
      isInUse(value) &&
      !privateTo(value) &&
      ![value.layer, value.status].includes("draft") &&
      !value.imported_from?.some((origin) => origin.path === path),
  );
  const facts = shared
    .filter(
      ({ id, value, heads }) => !stale.has(id) && value.status !== "stale" && heads.length === 1,
    )
    .map(({ value }) => value)
    .sort(
      (one, other) =>
        Number(isAlwaysTold(other)) - Number(isAlwaysTold(one)) ||
        (headingOf(one) ?? "").localeCompare(headingOf(other) ?? "", "en"),
    );
  return { facts, unsettled: shared.length - facts.length };
}

function withBlock(name: string, text: string, items: string[]): string {
  const newline = /\r\n|\n/.exec(text)?.[0] ?? "\n";
  const body = items.length > 0 ? [PREFACE, items.join("\n")] : [];
  const block = [START, ...body, END].join("\n\n").replaceAll("\n", newline);
  const found = findBlock(name, text);
  if (found) return text.slice(0, found.start) + block + text.slice(found.end);
  if (items.length === 0) return text;
  const gap = text === "" ? "" : newline.repeat(text.endsWith("\n") ? 1 : 2);
  return text + gap + block + newline;
}
