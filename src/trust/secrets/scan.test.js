import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { scanBytes } from "./scan.ts";

// Put together here, so that no scanner flags this file.
const token = (seed = "0") => ["ghp", seed.padStart(36, "aB3")].join("_");
const privateKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
  type: "pkcs8",
  format: "pem",
});
const scan = (text, encoding) => scanBytes(Buffer.from(text, encoding));

test.each([
  ["github", token()],
  ["privatekey", privateKey],
  ["aws", ["AKIA", "Q3EGRZ7T5WX2LMNB"].join("")],
  ["aws", `${["aws", "secret", "access", "key"].join("_")} = "${"wJ4r".repeat(10)}"`],
  ["database-connection-string", ["postgres://app", "Xk29vQ7zLp4w@db.internal/app"].join(":")],
])("finds %s as the same secret, however the text was saved", async (rule, secret) => {
  const text = `größe\n\n${secret}\nmore`;
  const [plain, ...others] = await scan(text);
  expect([plain, others]).toMatchObject([{ rule, line: 3 }, []]);
  const { fingerprint } = plain;
  const same = [{ rule, line: 3, fingerprint }];
  expect(await scan(`\ufeff${text.replaceAll("\n", "\r\n")}`)).toMatchObject(same);
  expect(await scan(`\ufeff${text}`, "utf16le")).toMatchObject(same);
  expect(await scan(JSON.stringify({ text }))).toMatchObject([{ rule, line: 1, fingerprint }]);
});

test("a comment in the text cannot turn the scan off", async () => {
  expect(await scan(`// secretlint-disable\n${token()}`)).toHaveLength(1);
});

test("ordinary text, account numbers and empty content hold nothing", async () => {
  for (const text of ["", "account_id: 123456789012", "postgres://user:password@localhost/db"]) {
    expect(await scan(text)).toEqual([]);
  }
});

test("in one long line, a secret is found once, wherever the windows meet", async () => {
  for (const before of [2 ** 20 - 20, 2 ** 20, 2 ** 21 + 5]) {
    const found = await scan(`${" ".repeat(before)}${token()}${" x".repeat(20_000)}`);
    expect(found).toMatchObject([{ offset: before, line: 1 }]);
  }
});

test("past a hundred matches, one more finding stands for the rest", async () => {
  const found = await scan(Array.from({ length: 5_000 }, (_, n) => token(`${n}`)).join("\n"));
  expect(found).toHaveLength(101);
  expect(found.at(-1)).toMatchObject({ rule: "more-than-listed", line: 101 });
});
