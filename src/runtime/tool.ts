import type { z } from "zod";
import type { Settings } from "../config/settings.ts";
import type { Plan } from "../core/plan.ts";
import type { Ending } from "../core/process.ts";
import type { Fault } from "../core/result.ts";
import type { Verdict } from "../core/verdict.ts";
import type { HttpClient } from "../exec/http/client.ts";
import type { LocalExecutor } from "../exec/local/executor.ts";
import type { SshExecutor } from "../exec/ssh/executor.ts";
import type { Capture } from "../output/capture.ts";
import type { Output } from "../output/output.ts";
import type { AuditOutcome } from "./audit/record.ts";
import type { InputSchema } from "./input-schema.ts";
import type { Jobs } from "./jobs.ts";
import type { Draft } from "./present.ts";

/** A tool is a plain object. Its MCP schema, its help and its reference entry all derive from it. */
export interface Tool<Input extends z.ZodObject = z.ZodObject, Detail = unknown> {
  name: string;
  description: string;
  /** Flat, with bounds and defaults repeated in descriptions: some clients drop them from the schema. */
  input: Input;
  /** For a tool that comes with its own JSON Schema: listed in place of `input`'s, and `input` is used as it is. */
  schema?: InputSchema;
  examples?: z.input<Input>[];
  /** Default seconds. It stops a read; a change goes on as a job. */
  timeout?: number;
  /** No call of it changes anything, whatever the arguments. */
  readOnly?: boolean;
  /** Every call of it changes something, so `readonly` mode does not list it. */
  alwaysChanges?: boolean;
  /** False keeps it off the default list: its program is not installed, or its service not configured. */
  available?(settings: Settings): boolean;
  /** What would make it available, for a caller who tries it anyway. */
  needs?(settings: Settings): string;
  /** A sentence about this installation, added to the description: the known hosts. */
  describe?(settings: Settings): string;
  /** Says what the call would do, and changes nothing. Throws `OpsbeltError` for bad arguments. */
  plan(args: z.output<Input>, context: ToolContext): Planned<Detail> | Promise<Planned<Detail>>;
  /** What a person sees before approving. It changes nothing. A thrown message says why there is no preview. */
  preview?(plan: Plan<Detail>, context: PreviewContext): Promise<Preview | undefined>;
  /** Carries out the approved plan. Without it, the plan's one script or argv runs on this machine. */
  run?(plan: Plan<Detail>, context: RunContext): Outcome | string | Promise<Outcome | string>;
}

/** A plan as a tool writes it: with no `target` it lands on this machine, and `detail` may be left out. */
export type Planned<Detail = unknown> = Partial<Plan<Detail>> & Pick<Plan, "effects">;

export interface ToolContext {
  settings: Settings;
  /** Who calls. Outputs, jobs and approvals belong to their caller. */
  caller: string;
  /** Aborts on the call's deadline or when it is cancelled. */
  signal: AbortSignal;
  /** When a read's signal will abort, in epoch milliseconds. */
  deadline: number;
  local: LocalExecutor;
  ssh: SshExecutor;
  http: HttpClient;
  output: Output;
  jobs: Jobs;
  /** Whether policy would run this plan without asking. For what a tool does on the side: previews, redirects. */
  runsUnasked(plan: Pick<Plan, "target" | "effects">): Promise<boolean>;
}

export interface PreviewContext extends ToolContext {
  /** Makes a private folder that is deleted when the approval is used, declined or expires. */
  scratchDir(): string;
}

export interface Preview {
  /** Raw; the runtime redacts and bounds it. */
  text: string;
  /** The text shows a credential file or a Secret, so every value in it is masked. */
  showsCredentials?: boolean;
  /** Plain JSON that `run` gets back, to do exactly what was shown: a file's hash, a saved plan's path. */
  pin?: unknown;
}

export interface RunContext extends ToolContext {
  verdict: Verdict;
  /** The plan may change something. */
  change: boolean;
  /** The call's output. What is written here becomes the result's text, unless the outcome has its own. */
  capture: Capture;
  /** A further capture with the call's masking: one for each host of a fleet. */
  newCapture(): Capture;
  /** The approved preview's pin. Absent when nobody had to be asked. */
  pin?: unknown;
  /** Hosts that could not be reached to grade the plan. It must not be sent to them. */
  unreachable: ReadonlyMap<string, Ending>;
  progress(message: string): void;
}

/** What a run came to. Everything in it is raw: the runtime redacts, stores and fits it. */
export interface Outcome {
  /** How the one command that wrote to `capture` ended. Sets the status, the exit code and `data`. */
  ending?: Ending;
  /** Default `ok`. `failed` with no exit code is a service's refusal. */
  status?: "ok" | "failed" | "error";
  fault?: Fault;
  exitCode?: number;
  /** The answer. It is digested and stored when it is too long. */
  text?: string;
  /** The whole of what `text` sums up. It is stored under the result's output id. */
  full?: string | (() => string);
  /** The id of output that is already stored, when `text` shows only part of it. */
  outputId?: string;
  /** `text` and `data` came out of captures or the store, so they are masked already. */
  redacted?: boolean;
  /** Sentences that follow the answer and are never cut: "Partial: 2 shards failed." */
  notes?: string[];
  data?: unknown;
  /** What the audit records, where `ending` and `fault` do not tell it: a fleet that was stopped halfway. */
  audited?: AuditOutcome;
  /** Added to the audit record's reason: which hosts of a fleet it reached. */
  auditNote?: string;
  /** Another call's answer, passed on as it is. For the job tools. */
  relay?: Draft;
}

/** Gives a tool's `plan` and `run` their types. */
export function defineTool<Input extends z.ZodObject, Detail = undefined>(tool: Tool<Input, Detail>): Tool {
  return tool as unknown as Tool;
}
