import pg from "pg";
import { expect, test } from "vitest";
import { parseAddress } from "./address.ts";

test.for([
  ["postgres://db.example.com/ledger", true],
  ["postgres:///ledger?host=db.example.com", true],
  ["postgres://db.example.com/ledger?sslmode=disable", false],
  ["postgres://127.0.0.1/ledger", false],
  ["postgres:///ledger?host=/run/postgresql", false],
])("a connection to %s is encrypted: %s", ([address, isEncrypted]) => {
  expect(Boolean(new pg.Client(parseAddress(address).config).ssl)).toBe(isEncrypted);
});

test("a connection to another machine checks who answers, unless the address says otherwise", () => {
  const checks = (address) => new pg.Client(parseAddress(address).config).ssl.rejectUnauthorized;
  expect(checks("postgres://db.example.com/ledger")).not.toBe(false);
  expect(checks("postgres://db.example.com/ledger?sslmode=require")).toBe(false);
});
