import { expect, test } from "vitest";
import { parseArguments } from "./arguments.ts";
import { tools } from "./tools.ts";

const parse = (name, given) =>
  parseArguments(tools.find((tool) => tool.name === name).input, given);

test.each([
  ["propose", { paths: '["a.js", "b.js"]' }, { paths: ["a.js", "b.js"] }],
  ["propose", { paths: "[id].tsx" }, { paths: ["[id].tsx"] }],
  ["propose", { paths: "404" }, { paths: ["404"] }],
  ["propose", { new: "True", title: ["One"] }, { new: true, title: "One" }],
  ["propose", { new: "false", title: '["stays"]' }, { new: false, title: '["stays"]' }],
  ["propose_edit", { set: { status: "blocked" } }, { set: '{"status":"blocked"}' }],
  [
    "report_check",
    { proposal: 4096, name: "t", exitCode: " 0" },
    { proposal: "4096", exitCode: 0 },
  ],
])("%s understands %j", (name, given, meant) => {
  expect(parse(name, given)).toMatchObject(meant);
});

test.each([
  ["propose", { pathz: '["a.js"]' }, 'no field "pathz"'],
  ["propose", { new: "perhaps" }, "new:"],
  ["propose", { title: { text: "One" } }, "title:"],
  ["propose", { title: ["One", "Two"] }, "title:"],
  ["comment", { message: "Why?", line: "3-5" }, "line:"],
])("%s refuses %j", (name, given, fault) => {
  expect(() => parse(name, given)).toThrow(fault);
});
