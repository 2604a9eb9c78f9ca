import type { Risk } from "./risk.ts";

export type Status = "ok" | "failed" | "running" | "pending" | "denied" | "error";

/** Why a call ended with status `error`. */
export type Fault = "invalid" | "missing" | "unreachable" | "timeout" | "cancelled" | "lost" | "internal";

export interface Result<Data = unknown> {
  status: Status;
  /** What a model reads. It stands alone and fits the budget. */
  text: string;
  risk: Risk;
  call_id: string;
  exit_code?: number;
  /** The typed form for programs: redacted, never digested. */
  data?: Data;
  fault?: Fault;
  output_id?: string;
  job_id?: string;
  approval_id?: string;
}

/** Whether a model should take the result as an error. A command's non-zero exit is an answer, not an error. */
export function isErrorResult({ status, exit_code }: Result): boolean {
  return status === "denied" || status === "error" || (status === "failed" && exit_code === undefined);
}
