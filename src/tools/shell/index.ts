import { z } from "zod";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { commandFields, workingFolder } from "../fields.ts";

const TIMEOUT = 120;

const shell = defineTool({
  name: "shell",
  description: "Run a bash command or script on this machine. No terminal or stdin; no state between calls.",
  input: z.object({ command: z.string().min(1), ...commandFields(TIMEOUT) }),
  examples: [{ command: "df -h" }],
  timeout: TIMEOUT,
  plan: ({ command, cwd, timeout }, { settings }) => ({
    target: { cwd: workingFolder(cwd, settings) },
    effects: [{ kind: "script", script: command }],
    timeout,
  }),
});

export const tools: Tool[] = [shell];
