import { OpsbeltError } from "../../core/errors.ts";
import type { ApprovalRequest, Approver, Reply } from "./request.ts";
import type { ApprovalStore } from "./store.ts";

const POLL_MS = 200;

/**
 * Puts a request to an approver, and watches its record for an answer from elsewhere.
 * An answer goes into the record, which is the only thing that a call trusts. One that comes after `signal` is dropped.
 */
export function ask(
  request: ApprovalRequest,
  approver: Approver,
  store: ApprovalStore,
  signal: AbortSignal,
): Promise<Reply> {
  const asking = new AbortController();
  return new Promise((resolve, reject) => {
    const end = (): void => {
      clearInterval(poll);
      signal.removeEventListener("abort", giveUp);
      asking.abort();
    };
    const settle = (reply: Reply): void => {
      end();
      resolve(reply);
    };
    const giveUp = (): void => settle({ verdict: "unanswered" });
    const poll = setInterval(() => {
      const record = store.get(request.id);
      if (!record || record.answer) settle(record?.answer ?? { verdict: "unanswered" });
    }, POLL_MS);
    signal.addEventListener("abort", giveUp);
    if (signal.aborted) return giveUp();

    const onReply = (reply: Reply): void => {
      if (asking.signal.aborted) return;
      recordReply(store, request.id, reply);
      settle(reply);
    };
    (async () => approver(request, asking.signal))()
      .catch((): Reply => ({ verdict: "unavailable" }))
      .then(onReply)
      .catch((error) => {
        end();
        reject(error);
      });
  });
}

/** Stores a reply that is an answer, unless the request has expired or was answered elsewhere first. */
export function recordReply(store: ApprovalStore, id: string, reply: Reply): void {
  try {
    if (reply.verdict === "approved" || reply.verdict === "declined") store.answer(id, reply);
  } catch (error) {
    if (!(error instanceof OpsbeltError)) throw error;
  }
}
