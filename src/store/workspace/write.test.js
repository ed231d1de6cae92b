import { expect, test, vi } from "vitest";
import { storeWithDocument } from "../../../test/support/documents.js";
import { fail } from "../../base/errors.ts";
import { transact } from "./write.ts";

test("a refusal is reconsidered if a rival wrote meanwhile, but not for ever", async () => {
  const { workspace, person } = await storeWithDocument();
  const refuse = vi.fn(async () => fail("STALE_BASE", "It has moved.", "Read it again."));
  await expect(transact(workspace, refuse)).rejects.toMatchObject({ code: "STALE_BASE" });
  expect(refuse).toHaveBeenCalledTimes(1);

  const overtaken = vi.fn(() => person("doc.new", { title: "Rival" }).then(refuse));
  await expect(transact(workspace, overtaken)).rejects.toMatchObject({ code: "STALE_BASE" });
  expect(overtaken).toHaveBeenCalledTimes(4);
});
