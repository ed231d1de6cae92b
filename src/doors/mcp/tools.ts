import { askTool, commentTool, reportCheckTool } from "./discuss.ts";
import { contextTool, rememberTool } from "./memory.ts";
import { proposeEditTool, proposeTool } from "./propose.ts";
import { searchTool, showTool } from "./read.ts";
import type { Tool } from "./tool.ts";
import { waitTool } from "./wait.ts";

/** Every listing costs the agent context, so there are ten at most. None decides or runs anything. */
export const tools: readonly Tool[] = [
  contextTool,
  searchTool,
  showTool,
  proposeTool,
  proposeEditTool,
  waitTool,
  commentTool,
  askTool,
  reportCheckTool,
  rememberTool,
];
