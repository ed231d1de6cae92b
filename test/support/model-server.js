import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const halves = (text) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];
const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;

/** Each provider's wire format. A stream is `[opening, closing]`, so that a test can cut it. */
export const wire = {
  anthropic: {
    path: "/v1/messages",
    keyIn: (headers) => headers["x-api-key"],
    schemaIn: (body) => body.output_config?.format?.schema,
    error: (message) => ({ type: "error", error: { type: "api_error", message } }),
    errorEvent: (message) => event(wire.anthropic.error(message)),
    stream(text, { atLimit, inputTokens = 25_000 } = {}) {
      const usage = { input_tokens: inputTokens, output_tokens: 1 };
      const message = { id: "msg_1", type: "message", role: "assistant", content: [], usage };
      const opening = [
        { type: "message_start", message },
        { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
        { type: "ping" },
        ...halves(text).map((text) => ({
          type: "content_block_delta",
          index: 0,
          delta: { type: "text_delta", text },
        })),
      ];
      const delta = { stop_reason: atLimit ? "max_tokens" : "end_turn", stop_sequence: null };
      const closing = [
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta, usage: { output_tokens: 15 } },
        { type: "message_stop" },
      ];
      return [opening, closing].map((events) => events.map(event).join(""));
    },
  },
  "openai-compatible": {
    path: "/v1/chat/completions",
    keyIn: (headers) => headers.authorization?.replace("Bearer ", ""),
    schemaIn: (body) => body.response_format?.json_schema?.schema,
    error: (message) => ({ error: { message, type: "server_error", param: null, code: null } }),
    errorEvent: (message) =>
      `data: ${JSON.stringify(wire["openai-compatible"].error(message))}\n\n`,
    stream(text, { atLimit, inputTokens = 25_000 } = {}) {
      const chunk = (fields) =>
        `data: ${JSON.stringify({ id: "chatcmpl-1", object: "chat.completion.chunk", ...fields })}\n\n`;
      const choice = (delta, finish_reason = null) =>
        chunk({ choices: [{ index: 0, delta, finish_reason }] });
      const usage = { prompt_tokens: inputTokens, completion_tokens: 15 };
      return [
        choice({ role: "assistant" }) +
          halves(text)
            .map((content) => choice({ content }))
            .join(""),
        `${choice({}, atLimit ? "length" : "stop")}${chunk({ choices: [], usage })}data: [DONE]\n\n`,
      ];
    },
  },
};

/** Serves on loopback. The nth request gets the nth of `replies`; the last one repeats. */
export async function modelServer(...replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { url: path, headers } = request;
    requests.push({ path, headers, body: await json(request), closed: once(response, "close") });
    response.setHeader("content-type", "text/event-stream");
    (replies[requests.length - 1] ?? replies.at(-1))(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests };
}
