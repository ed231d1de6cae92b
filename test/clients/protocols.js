/**
 * The four protocols of models, as far as the clients need them. A reply is `{ text }` or
 * `{ tool, input }`, and `events` gives the server-sent events that carry it.
 */

const usage = { input_tokens: 10, output_tokens: 5 };

const messages = {
  path: /\/messages$/,
  events({ text, tool, input }, id) {
    const [content_block, delta] = tool
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted" };
    return [
      { type: "message_start", message: { ...message, content: [], usage } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const responses = {
  path: /\/responses$/,
  events({ text, tool, namespace, input }, id) {
    const call = { call_id: `call_${id}`, name: tool, namespace };
    const item = !tool
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text }] }
      : typeof input === "string"
        ? { type: "custom_tool_call", ...call, input }
        : { type: "function_call", ...call, arguments: JSON.stringify(input) };
    const response = { id: `resp_${id}` };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      {
        type: "response.completed",
        response: { ...response, usage: { ...usage, total_tokens: 15 } },
      },
    ];
  },
};

const gemini = {
  path: /generateContent$/i,
  events({ text, tool, input }) {
    const part = tool ? { functionCall: { name: tool, args: input } } : { text };
    const candidate = { content: { role: "model", parts: [part] }, finishReason: "STOP" };
    return [{ candidates: [candidate], usageMetadata: { totalTokenCount: 15 } }];
  },
};

const chatCompletions = {
  path: /\/chat\/completions$/,
  events({ text, tool, input }, id) {
    const called = { name: tool, arguments: JSON.stringify(input) };
    const call = { index: 0, id: `call_${id}`, type: "function", function: called };
    const chunk = (delta, finish_reason) => ({
      id: `chat_${id}`,
      object: "chat.completion.chunk",
      model: "scripted",
      choices: [{ index: 0, delta, finish_reason }],
    });
    return [
      chunk({ role: "assistant", ...(tool ? { tool_calls: [call] } : { content: text }) }, null),
      chunk({}, tool ? "tool_calls" : "stop"),
      "[DONE]",
    ];
  },
};

export const protocols = [messages, responses, gemini, chatCompletions];
