import type { Tool } from "../../runtime/tool.ts";

export const tools: Tool[] = [];
