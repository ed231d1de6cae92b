import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { as, PERSON } from "../../test/support/cli.js";
import { scratchFolder } from "../../test/support/folders.js";
import { loopbackService } from "../../test/support/sources.js";

test("requests to other machines go through HTTPS_PROXY, and those to loopback never", async () => {
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url }, socket) => {
    tunnels.push(url);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close());
  const address = `http://127.0.0.1:${proxy.address().port}`;
  const env = { https_proxy: undefined, HTTPS_PROXY: address, HTTP_PROXY: address, no_proxy: "" };
  const person = as(scratchFolder(), PERSON, { env });
  const add = (name, url) =>
    person("source", "add", "github", `a/${name}`, "--name", name, "--set", `url=${url}`);

  await add("near", (await loopbackService(() => ({ json: [] }))).origin);
  expect((await person("source", "pull", "near")).sources).toMatchObject([{ status: "pulled" }]);
  expect(tunnels).toEqual([]);

  await add("far", "https://git.invalid/api/v3");
  await person("source", "pull", "far");
  expect(new Set(tunnels)).toEqual(new Set(["git.invalid:443"]));
});
