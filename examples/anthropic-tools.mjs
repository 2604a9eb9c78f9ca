// opsbelt's tools in your own loop over Anthropic's Messages API.
import { anthropicTools, createRuntime, isErrorResult } from "opsbelt";

const runtime = await createRuntime({ mode: "readonly" });

// Send these as the request's `tools`.
const tools = anthropicTools(runtime);
console.log(tools.map((tool) => tool.name).join(", "));

// One of a reply's content blocks, written out so that the example needs no key.
const block = { type: "tool_use", id: "toolu_1", name: "shell", input: { command: "uname -s" } };
const result = await runtime.call(block.name, block.input);

// Send this back in a user message.
console.log({ type: "tool_result", tool_use_id: block.id, content: result.text, is_error: isErrorResult(result) });
await runtime.close();
