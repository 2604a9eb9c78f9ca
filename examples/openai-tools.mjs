// opsbelt's tools in your own loop over OpenAI's Chat Completions API.
import { createRuntime, openAiTools } from "opsbelt";

const runtime = await createRuntime({ mode: "readonly" });

// Send these as the request's `tools`.
const tools = openAiTools(runtime);
console.log(tools.map((tool) => tool.function.name).join(", "));

// One of a reply's `tool_calls`, written out so that the example needs no key.
const toolCall = { id: "call_1", type: "function", function: { name: "shell", arguments: '{"command":"uname -s"}' } };
const result = await runtime.call(toolCall.function.name, toolCall.function.arguments);

// Add this to `messages`, and ask the model again.
console.log({ role: "tool", tool_call_id: toolCall.id, content: result.text });
await runtime.close();
