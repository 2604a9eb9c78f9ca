import { type CallToolResult, type Tool as ListedTool, ProtocolError } from "@modelcontextprotocol/client";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { matchesAny } from "../../core/wildcard.ts";
import type { InputSchema } from "../../runtime/input-schema.ts";
import { defineTool, type Outcome, type Tool } from "../../runtime/tool.ts";
import { toolName } from "./names.ts";
import type { ExternalServer } from "./server.ts";

const MAX_DESCRIPTION = 2_000;
/** The call's own deadline governs, through its signal. The SDK insists on one too. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** A server's tool as one of ours. Its level comes from the configuration alone, never from the server's hints. */
export function externalTool(server: ExternalServer, listed: ListedTool): Tool {
  const { name: service, read_only: reads, risk: usual, timeout_seconds: timeout } = server.config;
  const risk = matchesAny(reads, listed.name) ? "safe" : usual;
  const reason = risk === "safe" ? "is configured as read-only" : "is an external tool, whose effects cannot be seen";
  const { $schema: _dialect, properties = {}, ...schema } = listed.inputSchema;
  // The server checks its own schema. This only spares a person the question about a call that must fail.
  const required = (schema.required ?? []).map((name) => [name, z.unknown().nonoptional()]);

  return defineTool({
    name: toolName(service, listed.name),
    description: clip(listed.description || listed.title || listed.name, MAX_DESCRIPTION),
    input: z.looseObject(Object.fromEntries(required)),
    schema: { ...schema, properties } as InputSchema,
    timeout,
    readOnly: risk === "safe",
    alwaysChanges: risk !== "safe",
    plan(args, { output }) {
      server.hideSecrets(output.redactor);
      const summary = `${listed.name} ${JSON.stringify(args)}`;
      return { target: { service }, effects: [{ kind: "declared", summary, risk, reason }], detail: args };
    },
    async run({ detail }, { signal, progress, change }) {
      const client = await server.connect();
      const onprogress = ({ message }: { message?: string | undefined }): void => progress(message ?? "");
      try {
        const request = { name: listed.name, arguments: detail };
        return outcomeOf(await server.call(client, request, { signal, onprogress, timeout: NO_TIMEOUT_MS }));
      } catch (error) {
        if (signal.aborted) throw error;
        if (error instanceof ProtocolError) return { status: "failed", text: `${service} refused: ${error.message}` };
        const doubt = change ? " The change may have been made: check before you repeat it." : "";
        return { status: "error", fault: "lost", text: `No answer came from ${service}: ${messageOf(error)}.${doubt}` };
      }
    },
  });
}

function outcomeOf({ content, structuredContent: data, isError }: CallToolResult): Outcome {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    return `(${part.type} content, which is not shown)`;
  });
  const text = parts.join("\n") || (data === undefined ? "" : JSON.stringify(data));
  return { status: isError ? "failed" : "ok", text, data };
}
