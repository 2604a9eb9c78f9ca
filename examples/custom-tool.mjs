// Your own tools take the same path as the built-in ones: graded, approved, redacted, fitted and audited.
import { createRuntime, defineTool, z } from "opsbelt";

// A tool that plans a command needs no run(): the grader reads the command, and opsbelt runs it.
const folderSize = defineTool({
  name: "folder_size",
  description: "The size of a folder.",
  input: z.object({ path: z.string() }),
  plan: ({ path }) => ({ effects: [{ kind: "argv", argv: ["du", "-sh", "--", path] }] }),
});

// A tool that runs code of its own declares what that does. run() gets the approved plan, not the arguments.
const flags = new Map();
const setFlag = defineTool({
  name: "set_flag",
  description: "Turn a feature flag on or off.",
  input: z.object({ name: z.string(), on: z.boolean() }),
  plan: (detail) => ({
    effects: [
      {
        kind: "declared",
        summary: `set ${detail.name} to ${detail.on}`,
        risk: "high",
        reason: "changes what users see",
      },
    ],
    detail,
  }),
  run({ detail }) {
    flags.set(detail.name, detail.on);
    return `${detail.name} is now ${detail.on ? "on" : "off"}`;
  },
});

const runtime = await createRuntime({ customTools: [folderSize, setFlag] });
console.log((await runtime.call("folder_size", { path: "." })).text);

const approver = () => ({ verdict: "approved", by: "example" });
console.log((await runtime.call("set_flag", { name: "new-checkout", on: false }, { approver })).text);
await runtime.close();
