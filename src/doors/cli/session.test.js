import { expect, onTestFinished, test, vi } from "vitest";
import { ProcessSession } from "./session.ts";

function notesOn(isTTY) {
  vi.stubEnv("TERM", "xterm");
  const before = process.stderr.isTTY;
  process.stderr.isTTY = isTTY;
  onTestFinished(() => {
    process.stderr.isTTY = before;
  });
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const session = new ProcessSession();
  session.note("1 of 3", "progress");
  session.note("Mind this");
  session.note("2 of 3", "progress");
  session.note("3 of 3", "progress");
  return session.close().then(() => write.mock.calls.join(""));
}

test("on a terminal, progress takes one line and leaves only the warnings", async () => {
  const shown = (await notesOn(true)).split("\r\x1b[K");
  expect(shown).toEqual(["1 of 3", "Mind this\n2 of 3", "3 of 3", ""]);
});

test("in a pipe, progress is plain lines", async () => {
  expect(await notesOn(false)).toBe("1 of 3\nMind this\n2 of 3\n3 of 3\n");
});
