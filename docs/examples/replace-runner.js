// A process runner that follows one kind of instruction: replace "old" with "new".
//
//   countersign runner add replace --local -- node docs/examples/replace-runner.js

import { text } from "node:stream/consumers";

const say = (message) => console.log(JSON.stringify(message));

say({
  type: "ready",
  protocol: "countersign-runner",
  version: 1,
  build: "replace-runner 1.0",
  operations: ["document.edit"],
});

const { parts } = JSON.parse(await text(process.stdin));
const partFor = (role) => parts.find((part) => part.role === role);
const [, from, to] = /replace "(.+)" with "(.*)"/i.exec(partFor("instruction").text) ?? [];

if (from) {
  say({ type: "progress", message: `Looking for ${from}` });
  const body = partFor("document").text.split(from).join(to);
  say({ type: "result", output: { summary: `Replace ${from} with ${to}`, body } });
} else {
  say({ type: "error", message: 'Write the instruction as: replace "old" with "new"' });
}
