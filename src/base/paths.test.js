import { expect, test } from "vitest";
import { pathWithin } from "./paths.ts";

const [composed, decomposed] = ["NFC", "NFD"].map((form) => "café".normalize(form));

test.for([
  ["linux", "/repo", "/repo/src/a.ts", "src/a.ts"],
  ["linux", "/repo", "/repo/", "."],
  ["linux", "/repo", "/repo/..a\\b", "..a\\b"],
  ["linux", "/repo", "/repository/a", undefined],
  ["linux", "/repo", "/Repo/a", undefined],
  ["linux", "/repo", `/repo/${decomposed}`, decomposed],
  ["darwin", `/${composed}`, `/${decomposed}/${decomposed}`, composed],
  ["win32", "C:\\Repo", "c:\\repo\\Src\\a.ts", "Src/a.ts"],
  ["win32", "C:\\Repo", "C:/Repo/src/a.ts", "src/a.ts"],
  ["win32", "C:\\Repo", "C:\\Repo\\..\\a", undefined],
  ["win32", "C:\\Repo", "D:\\Repo\\a", undefined],
  ["win32", "C:\\Repo", "\\\\server\\share\\a", undefined],
  ["win32", "\\\\server\\share\\repo", "\\\\server\\share\\repo\\a", "a"],
])("on %s, from %s, %s is %s", ([platform, folder, path, way]) => {
  expect(pathWithin(folder, path, platform)).toBe(way);
});
