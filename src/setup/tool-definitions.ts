import type { InputSchema } from "../runtime/input-schema.ts";
import type { Runtime } from "../runtime/types.ts";

export interface OpenAiTool {
  type: "function";
  function: { name: string; description: string; parameters: InputSchema };
}

export interface AnthropicTool {
  name: string;
  description: string;
  input_schema: InputSchema;
}

/** The `tools` of a Chat Completions request. */
export function openAiTools(runtime: Runtime): OpenAiTool[] {
  return runtime.tools().map(({ name, description, inputSchema }) => ({
    type: "function",
    function: { name, description, parameters: inputSchema },
  }));
}

/** The `tools` of a Messages request. */
export function anthropicTools(runtime: Runtime): AnthropicTool[] {
  return runtime
    .tools()
    .map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema }));
}
