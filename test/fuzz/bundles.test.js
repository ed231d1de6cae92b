import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { storeWithDocument } from "../support/documents.js";
import { scratchFolder } from "../support/folders.js";
import { openTestStore } from "../support/store.js";
import { fuzz } from "./mutate.js";

test("a bundle with a damaged file is refused, or brings in nothing invalid", async () => {
  const { person } = await storeWithDocument();
  const folder = join(scratchFolder(), "bundle");
  await person("export", { folder });
  const receiver = await openTestStore();
  const files = readdirSync(folder, { recursive: true }).filter((path) =>
    /\.(json|pack)$/.test(path),
  );
  // The manifest, the events and the content.
  expect(files).toHaveLength(3);

  for (const file of files.map((path) => join(folder, path))) {
    const whole = readFileSync(file);
    const importWith = (bytes) => {
      writeFileSync(file, bytes);
      return receiver.person("import", { folder });
    };
    await fuzz([whole], importWith, 60);
    writeFileSync(file, whole);
  }
  expect(await receiver.person("verify")).toMatchObject({ problems: [], eventCount: 1 });
});
