// Puts a question to the built-in agent. It needs a model: a provider's key in the environment, or agent.model.
//   node examples/agent.mjs "which file system is fullest?"
import { createAgent, createRuntime } from "opsbelt";

const runtime = await createRuntime({ mode: "readonly" });
try {
  const agent = await createAgent(runtime);
  const answer = await agent.ask(process.argv[2] ?? "Which file system is fullest?", {
    onEvent(event) {
      if (event.type === "call_finished") console.error(event.call.result.status, JSON.stringify(event.call.action));
    },
  });
  console.log(answer.text);
  if (answer.status !== "complete") {
    console.error(answer.reason);
    process.exitCode = 1;
  }
} finally {
  await runtime.close();
}
