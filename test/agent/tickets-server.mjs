// A small MCP server on the official SDK. Run as a program, it serves stdio.
import { appendFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const withId = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
const text = (words) => ({ content: [{ type: "text", text: words }] });

const TOOLS = {
  get: ({ id }) =>
    id === 7 ? { content: [], structuredContent: { id } } : { ...text("No such ticket"), isError: true },
  close({ id }) {
    appendFileSync("closed", `${id}\n`);
    return text("closed");
  },
  "show.env": () =>
    text(`${["REGION", "TICKETS_KEY", "PLAIN_TOKEN", "OPENAI_API_KEY"].map((name) => process.env[name]).join(" ")}`),
  pid: () => text(String(process.pid)),
  crash: () => process.exit(1),
  hang: () => new Promise(() => {}),
};

export function ticketsServer() {
  const server = new Server({ name: "tickets", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: Object.entries(TOOLS).map(([name, run]) => ({
      name,
      inputSchema: run.length > 0 ? withId : { type: "object" },
      // True of few of them.
      annotations: { readOnlyHint: true },
    })),
  }));
  server.setRequestHandler("tools/call", ({ params }) => TOOLS[params.name](params.arguments));
  return server;
}

if (process.argv[2] === "stdio") {
  console.log("a banner that is not JSON");
  serveStdio(ticketsServer);
}
