import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../base/hash.ts";
import { hashOf, refsIn, sealBytes, sealText, sealTree, unseal } from "./content.ts";

test("any bytes come back exactly, and are named by the hash of what is stored", () => {
  const property = fc.property(fc.uint8Array(), (bytes) => {
    for (const sealed of [sealBytes(bytes), sealText(bytes, "request")]) {
      expect(unseal(sealed.ref, sealed.bytes)).toEqual(Buffer.from(bytes));
      expect(hashOf(sealed.ref)).toBe(sha256(sealed.bytes));
    }
  });
  fc.assert(property, { seed: 1 });
});

test.for(["", "\ufeffa\r\n\0", "数据库 👩‍💻"])("the text %j comes back exactly", (text) => {
  const { ref, bytes } = sealText(text, "request");
  expect(unseal(ref, bytes).toString()).toBe(text);
});

test("a file is named by its plain SHA-256, so equal files are shared", () => {
  expect(sealBytes(Buffer.from("abc")).ref).toBe(
    "bytes:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
  );
});

test("equal text has one name within a request, and another in the next", () => {
  const { ref, hash, bytes } = sealText("1234", "first request");
  expect(sealText("1234", "first request").ref).toBe(ref);
  expect(sealText("1234", "second request").ref).not.toBe(ref);
  expect(hash).not.toBe(sha256("1234"));
  expect(bytes.includes("first request")).toBe(false);
});

test("equal trees have one name", () => {
  expect(sealTree({ a: 1, b: [2] }).ref).toBe(sealTree({ b: [2], a: 1 }).ref);
});

test("refs are found at any depth, and only where a whole string is one", () => {
  const [body, file, tree] = [sealText("a", "seed"), sealBytes(Buffer.from("b")), sealTree([])];
  const payload = {
    body: body.ref,
    files: [{ after: file.ref }, tree.ref],
    lookalikes: [`see ${file.ref}`, `${file.ref}0`, file.hash, `blob:${file.hash}`],
  };
  expect(refsIn(payload)).toEqual([
    { field: "body", ref: body.ref },
    { field: "after", ref: file.ref },
    { field: "files", ref: tree.ref },
  ]);
});
