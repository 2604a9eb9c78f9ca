import type { Settings } from "../config/settings.ts";
import type { OpsbeltError } from "../core/errors.ts";
import type { Mode } from "../core/risk.ts";
import type { HttpClient } from "../exec/http/client.ts";
import type { LocalExecutor } from "../exec/local/executor.ts";
import type { SshExecutor } from "../exec/ssh/executor.ts";
import type { Output } from "../output/output.ts";
import type { GrantStore } from "./approvals/grants.ts";
import type { ApprovalStore } from "./approvals/store.ts";
import type { AuditWriter } from "./audit/writer.ts";
import type { Jobs } from "./jobs.ts";
import type { Policy } from "./policy/policy.ts";
import type { Tool } from "./tool.ts";

/** What a call works with: the parts that the whole process shares, and who is calling. */
export interface Session {
  settings: Settings;
  policy: Policy;
  approvals: ApprovalStore;
  grants: GrantStore;
  audit: AuditWriter;
  jobs: Jobs;
  output: Output;
  local: LocalExecutor;
  ssh: SshExecutor;
  http: HttpClient;

  caller: string;
  callerMode: Mode | undefined;
  tools: ReadonlyMap<string, Tool>;
  /** Says how to turn on a tool that exists but is off. */
  explainAbsent(tool: string): Promise<OpsbeltError | undefined>;
}
