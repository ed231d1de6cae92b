// The first process of namespaces that have no network but loopback. It serves the scripted model
// there and runs the client. The test hears each request over IPC, and gives the reply.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { protocols } from "./protocols.js";

const [port, program, ...args] = process.argv.slice(2);
let count = 0;

async function answer(request, response) {
  const path = request.url.split("?")[0];
  const protocol = protocols.find((candidate) => candidate.path.test(path));
  if (/count_?tokens$/i.test(path)) return response.end('{"input_tokens":10,"totalTokens":10}');
  if (!protocol) return response.writeHead(404).end();

  const body = await json(request);
  // A request without tools asks for a title or a summary, and is no part of the script.
  const reply = body.tools?.length > 0 ? await askTest(body) : { text: "A task" };
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of protocol.events(reply, ++count)) {
    const data = typeof event === "string" ? event : JSON.stringify(event);
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`);
  }
  return response.end();
}

async function askTest(body) {
  process.send(body);
  const [reply] = await once(process, "message");
  return reply;
}

execFileSync("ip", ["link", "set", "lo", "up"]);
await once(createServer(answer).listen(Number(port), "127.0.0.1"), "listening");
process.on("disconnect", () => process.exit(1));
const [exitCode] = await once(spawn(program, args, { stdio: "inherit" }), "exit");
process.exit(exitCode ?? 1);
