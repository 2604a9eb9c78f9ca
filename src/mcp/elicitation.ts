import {
  type ElicitRequestFormParams,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { recordReply } from "../runtime/approvals/ask.ts";
import type { ApprovalRequest, Approver, Reply } from "../runtime/approvals/request.ts";
import { wordRequest } from "../runtime/approvals/wording.ts";
import type { Runtime } from "../runtime/types.ts";

const KEY = "approval";

/** How one call asks a person. `question` is set afterwards when the client must ask and then call again. */
export interface Asking {
  approver?: Approver;
  question?: InputRequiredResult;
}

/** 2026 clients get the question as the call's result, and repeat the call with the answer. */
export function askByReturning(context: ServerContext): Asking {
  const asking: Asking = {
    approver(request) {
      const response = inputResponse(context.mcpReq.inputResponses, KEY);
      // The id is that of the record for this very plan, so an answer to another question counts for nothing.
      if (response.kind === "elicit" && context.mcpReq.requestState() === request.id) return replyOf(response);
      const inputRequests = { [KEY]: inputRequired.elicit(formFor(request)) };
      asking.question = inputRequired({ inputRequests, requestState: request.id });
      return { verdict: "deferred" };
    },
  };
  return asking;
}

/**
 * 2025 clients are asked during the call. The SDK's own bridge is not used: it reports a question that was never shown
 * as a failure, and waits longer than clients do. `open` holds the connection's questions that are still on screen.
 */
export function askDuringCall(context: ServerContext, runtime: Runtime, open: Map<string, Promise<Reply>>): Asking {
  async function put(request: ApprovalRequest, callWaits: AbortSignal): Promise<Reply> {
    const withdraw = new AbortController();
    // When the call only ran out of time, the question stays up, and its answer serves the repeated call.
    callWaits.addEventListener("abort", () => {
      if (context.mcpReq.signal.aborted || runtime.approvals.get(request.id)?.answer) withdraw.abort();
    });
    try {
      const options = { signal: withdraw.signal, timeout: Date.parse(request.expires) - Date.now() };
      const reply = replyOf(
        await context.mcpReq.send({ method: "elicitation/create", params: formFor(request) }, options),
      );
      if (callWaits.aborted) recordReply(runtime.approvals, request.id, reply);
      return reply;
    } catch {
      return { verdict: Date.now() >= Date.parse(request.expires) ? "unanswered" : "unavailable" };
    } finally {
      open.delete(request.id);
    }
  }
  return {
    approver(request, signal) {
      const reply = open.get(request.id) ?? put(request, signal);
      open.set(request.id, reply);
      return reply;
    },
  };
}

/** No field is required: pressing Accept is enough. */
function formFor(request: ApprovalRequest): ElicitRequestFormParams {
  const again = { type: "boolean", title: "Also allow this exact call again for a while", default: false } as const;
  return {
    mode: "form",
    message: wordRequest(request),
    requestedSchema: { type: "object", properties: request.repeatable ? { again } : {} },
  };
}

function replyOf({ action, content }: { action: string; content?: Record<string, unknown> | undefined }): Reply {
  const by = "MCP elicitation";
  if (action === "accept") return { verdict: "approved", by, again: content?.again === true };
  // Headless clients send "cancel" without showing anything.
  return action === "decline" ? { verdict: "declined", by } : { verdict: "unanswered" };
}
