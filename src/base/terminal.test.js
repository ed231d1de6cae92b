import { expect, test } from "vitest";
import { table } from "./terminal.ts";

test("columns line up after wide, combining and coloured characters", () => {
  const cells = ["plain", "支払い", "cafe\u0301", "👩‍💻", "\x1b[31mred\x1b[39m"];
  const gaps = table(cells.map((cell) => [cell, "|"])).map((row) => / +(?=\|)/.exec(row)[0].length);
  expect(gaps).toEqual([3, 2, 4, 6, 5]);
});
