import type { Approver } from "../../runtime/approvals/request.ts";
import type { Runtime } from "../../runtime/types.ts";

/**
 * The SDK cancels every call of a session that ends. With this runtime that stops reads and withdraws questions, but a
 * change that is under way finishes, as it does when a stdio client leaves.
 */
export function sparingChanges(runtime: Runtime, hasEnded: () => boolean): Runtime {
  const call: Runtime["call"] = (tool, args, { signal, approver, ...options } = {}) => {
    const cancel = new AbortController();
    let [changes, asking] = [false, false];
    if (signal?.aborted) cancel.abort();
    signal?.addEventListener("abort", () => {
      if (!hasEnded() || !changes || asking) cancel.abort();
    });
    const ask: Approver = (request, waiting) => {
      if (!approver || hasEnded()) return { verdict: "unavailable" };
      asking = true;
      waiting.addEventListener("abort", () => {
        asking = false;
      });
      return approver(request, waiting);
    };
    return runtime.call(tool, args, {
      ...options,
      signal: cancel.signal,
      approver: approver && ask,
      onGraded({ risk }) {
        changes = risk !== "safe";
      },
    });
  };
  return { ...runtime, call };
}
