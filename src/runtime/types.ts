import type { Settings } from "../config/settings.ts";
import type { Target } from "../core/plan.ts";
import type { Result } from "../core/result.ts";
import type { Decision, Mode, Risk } from "../core/risk.ts";
import type { HttpClient } from "../exec/http/client.ts";
import type { SshExecutor } from "../exec/ssh/executor.ts";
import type { Output } from "../output/output.ts";
import type { GrantStore } from "./approvals/grants.ts";
import type { Approver } from "./approvals/request.ts";
import type { ApprovalStore } from "./approvals/store.ts";
import type { InputSchema } from "./input-schema.ts";

export interface ToolInfo {
  name: string;
  description: string;
  inputSchema: InputSchema;
  /** In this mode, no call of it can change anything. */
  readOnly: boolean;
}

/** A call once it is graded, before anyone is asked. Its text is redacted. */
export interface GradedCall {
  call_id: string;
  tool: string;
  risk: Risk;
  target: Target;
  /** The command, request or path. */
  action: string;
}

export interface CallOptions {
  /** Cancels the call, and stops what it runs. */
  signal?: AbortSignal | undefined;
  /** Asks a person. Without one, a call that needs approval comes back `pending`. */
  approver?: Approver | undefined;
  /** A call still running after this long comes back as a job. */
  jobAfterMs?: number | undefined;
  /** Wait for a change past its default timeout, where it would come back as a job. */
  waitForChange?: boolean | undefined;
  /**
   * Awaited before approval and the run, so a caller can show the call or make a change wait its turn.
   * A change that waited is graded again.
   */
  onGraded?: ((call: GradedCall) => void | Promise<void>) | undefined;
  /** A redacted line each second. `isReport` marks the tool's own account, as against its latest output. */
  onProgress?: ((message: string, isReport: boolean) => void) | undefined;
}

export interface Assessment {
  risk: Risk;
  decision: Decision;
  /** "part: why", for the parts that set the level or the decision. */
  reasons: string[];
}

export interface Scope {
  /** The name in the audit. Outputs, jobs, approvals and grants belong to it. */
  caller: string;
  /** In place of the configured mode. `--mode` and a host's own mode still apply where they are stricter. */
  mode?: Mode | undefined;
  /** Names or `*` patterns that narrow the tools. The output and job tools stay. */
  tools?: string[] | undefined;
}

/** The one door: every surface calls tools through it. */
export interface Runtime {
  readonly settings: Settings;
  readonly caller: string;
  readonly mode: Mode;
  tools(): ToolInfo[];
  /** Never rejects: whatever goes wrong is a result. */
  call(tool: string, args?: unknown, options?: CallOptions): Promise<Result>;
  /** The level and decision that a command would get in the `shell` tool. It runs nothing and looks at no file. */
  assess(command: string): Promise<Assessment>;
  /** The same runtime, as another caller sees it. */
  as(scope: Scope): Runtime;
  /** Stops reads, lets changes finish, and closes connections. */
  close(): Promise<void>;
  /** For the surfaces through which a person watches and answers. No tool reaches the first two. */
  readonly approvals: ApprovalStore;
  readonly grants: GrantStore;
  readonly output: Output;
  readonly ssh: SshExecutor;
  readonly http: HttpClient;
}
