export { z } from "zod";
export { type Agent, type AgentOptions, type AskOptions, createAgent } from "./agent/agent.ts";
export { ConversationStore } from "./agent/conversations.ts";
export type { AgentAnswer, AgentEvent } from "./agent/events.ts";
export type { CallEntry, Conversation, ConversationSummary, TranscriptEntry, Usage } from "./agent/transcript.ts";
export { OpsbeltError } from "./core/errors.ts";
export type { Effect, Plan, Target } from "./core/plan.ts";
export { type Fault, isErrorResult, type Result, type Status } from "./core/result.ts";
export type { Decision, Mode, Risk } from "./core/risk.ts";
export type { Answer, ApprovalRequest, Approver, Reply } from "./runtime/approvals/request.ts";
export { wordRequest } from "./runtime/approvals/wording.ts";
export {
  defineTool,
  type Outcome,
  type Preview,
  type RunContext,
  type Tool,
  type ToolContext,
} from "./runtime/tool.ts";
export type { Assessment, CallOptions, GradedCall, Runtime, Scope, ToolInfo } from "./runtime/types.ts";
export { createRuntime, type RuntimeOptions } from "./setup/create-runtime.ts";
export { type AnthropicTool, anthropicTools, type OpenAiTool, openAiTools } from "./setup/tool-definitions.ts";
