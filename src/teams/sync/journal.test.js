import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/folders.js";
import { folderFiles } from "../../base/folder-files.ts";
import { inPages } from "../../base/pages.ts";
import { eventPath } from "./bundle.ts";
import { announce, gainAfter, knowsCursor } from "./folder.ts";

test("a journal longer than one read is followed to its end, and no further next time", async () => {
  const files = { ...folderFiles(scratchFolder()), lacks: async () => [] };
  const ids = Array.from({ length: 18_000 }, (_, n) => String(n).padStart(64, "0"));
  const readAfter = async (cursor) => {
    const [gain, paths] = [gainAfter(files, cursor), []];
    for await (const path of gain.paths) paths.push(path);
    return { paths: paths.join(), cursor: gain.cursor() };
  };
  for (const some of inPages(ids.slice(1), 3_000)) await announce(files, "writer", some);
  const { paths, cursor } = await readAfter();
  expect(paths).toBe(ids.slice(1).map(eventPath).join());
  await announce(files, "writer", [ids[0]]);
  expect(await knowsCursor(files, cursor)).toBe(true);
  expect((await readAfter(cursor)).paths).toBe(eventPath(ids[0]));
});
